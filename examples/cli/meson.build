# The installed command finds its library from its own place, under any prefix.
to_prefix = '$ORIGIN'
foreach folder : get_option('bindir').split('/')
  to_prefix = to_prefix / '..'
endforeach

fpindex_command = executable(
  'fpindex',
  'arguments.c', 'build.c', 'eval.c', 'help.c', 'inputs.c', 'inspect.c', 'interrupt.c', 'main.c',
  'mates.c', 'output.c', 'progress.c', 'search.c', 'target.c', 'train.c',
  dependencies: fpindex_dep,
  install: true,
  install_rpath: to_prefix / get_option('libdir'),
)
