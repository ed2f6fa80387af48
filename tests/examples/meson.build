foreach name : ['afis', 'images', 'plugin', 'report']
  test(
    'example_' + name, python,
    args: [run_unittest, files('test_' + name + '.py')],
    env: {
      'PYTHONPATH': ':'.join([meson.project_source_root() / 'bindings/python',
                              meson.project_source_root() / 'tests']),
      'FPINDEX_AFIS': afis_example.full_path(),
      'FPINDEX_BUILD': meson.project_build_root(),
      'FPINDEX_COMMAND': fpindex_command.full_path(),
      'FPINDEX_DEFAULT_DATA': default_data,
      'FPINDEX_LIBRARY': meson.project_build_root() / 'lib' / 'libfpindex.so',
      'FPINDEX_PLUGIN': lsh_plugin.full_path(),
      'FPINDEX_SIMULATE': simulate_command.full_path(),
    },
    depends: [libfpindex, afis_example, fpindex_command, lsh_plugin, simulate_command],
    suite: 'examples',
    timeout: 900,
  )
endforeach
