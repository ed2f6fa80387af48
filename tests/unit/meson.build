# Each folder adds programs, by name. A program defines test_suite().
unit_tests = {}
subdir('support')
subdir('core')
subdir('formats')
subdir('tables')
subdir('index')
subdir('mcc')
subdir('triplet')
subdir('extension')
subdir('search')
subdir('live')

foreach name, test_sources : unit_tests
  test(name, executable(name, test_sources, dependencies: test_support_dep), suite: 'unit',
       timeout: 600)
endforeach
