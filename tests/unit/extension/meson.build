# Libraries for the loader's tests, which find them beside their own program.
foreach kind : ['sound', 'clashing', 'empty', 'foreign']
  shared_module(kind, 'stand_in.c', name_prefix: '', c_args: '-D' + kind.to_upper(),
                include_directories: public_include)
endforeach

unit_tests += {
  'plugin_loading': files('test_loading.c'),
  'features': files('test_features.c', '../mcc/reference.c', '../triplet/harness.c',
                    '../triplet/reference.c'),
}
