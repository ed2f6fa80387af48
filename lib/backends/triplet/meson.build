subdir('paper')
subdir('tuned')
