subdir('simulate')
subdir('cli')
