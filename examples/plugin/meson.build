# It takes the headers and links nothing of the library's.
lsh_sources = files('build.c', 'cylinder.c', 'model.c', 'plugin.c', 'search.c')
lsh_plugin = shared_module(
  'mcc-lsh', lsh_sources,
  name_prefix: '',
  include_directories: public_include,
  dependencies: cc.find_library('m'),
  gnu_symbol_visibility: 'hidden',
)
