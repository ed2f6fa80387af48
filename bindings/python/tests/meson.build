python_test = {
  'env': {
    'PYTHONPATH': meson.current_source_dir() / '..' + ':' + meson.project_source_root() / 'tests',
    'FPINDEX_LIBRARY': meson.project_build_root() / 'lib' / 'libfpindex.so',
    'FPINDEX_SIMULATE': simulate_command.full_path(),
    'FPINDEX_PLUGIN': lsh_plugin.full_path(),
  },
  'depends': [libfpindex, simulate_command, lsh_plugin],
  'suite': 'python',
  'timeout': 900,
}
foreach name, priority : {'api': 0, 'header': 0, 'safety': 0, 'cluster': 1, 'package': 1}
  test('python_' + name, python, args: [run_unittest, files('test_' + name + '.py')],
       priority: priority, kwargs: python_test)
endforeach
