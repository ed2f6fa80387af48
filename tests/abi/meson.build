test(
  'abi', python,
  args: [run_unittest, files('test_abi.py')],
  env: {'FPINDEX_BUILD': meson.project_build_root(), 'CC': ' '.join(cc.cmd_array())},
  depends: [libfpindex, fpindex_command],
  suite: 'abi',
  timeout: 600,
)

if release_tests
  foreach name : ['baseline', 'layers']
    test('abi_' + name, python, args: [run_unittest, files('test_' + name + '.py')],
         kwargs: installed_test)
  endforeach
endif
