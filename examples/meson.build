subdir('simulate')
subdir('cli')
subdir('plugin')
