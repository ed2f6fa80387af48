names = ['build', 'changes', 'decisions', 'dedupe', 'eval', 'search', 'templates', 'text', 'usage']
if get_option('b_sanitize') == 'none' # accuracy is slow to measure there, and runs no new code
  names += 'real'
endif

foreach name : names
  test(
    'cli_' + name, python,
    args: [run_unittest, files('test_' + name + '.py')],
    env: {
      'FPINDEX_COMMAND': fpindex_command.full_path(),
      'FPINDEX_SIMULATE': simulate_command.full_path(),
      'FPINDEX_DEFAULT_DATA': default_data,
    },
    depends: [fpindex_command, simulate_command],
    suite: 'cli',
    timeout: 600,
  )
endforeach
