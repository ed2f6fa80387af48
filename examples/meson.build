subdir('simulate')
