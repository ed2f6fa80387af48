# Libraries for the loader's tests, which find them beside their own program.
foreach kind : ['sound', 'clashing', 'empty', 'foreign']
  shared_module(kind, 'stand_in.c', name_prefix: '', c_args: '-D' + kind.to_upper(),
                include_directories: public_include)
endforeach

unit_tests += {
  'plugin_loading': files('test_loading.c'),
  'plugin_lsh': lsh_sources + files('test_lsh.c', '../triplet/harness.c'),
  'features': files('test_features.c', '../mcc/reference.c', '../triplet/harness.c',
                    '../triplet/reference.c'),
}
