subdir('simulate')
subdir('cli')
subdir('plugin')
subdir('afis')
