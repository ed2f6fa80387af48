# The installed command finds its library from its own place, under any prefix.
to_prefix = '$ORIGIN'
foreach folder : get_option('bindir').split('/')
  to_prefix = to_prefix / '..'
endforeach

fpindex_command = executable(
  'fpindex',
  'arguments.c', 'calibrate.c', 'changes.c', 'commands.c', 'compare.c', 'curves.c', 'duplicates.c',
  'enrol.c', 'eval.c', 'gallery.c', 'help.c', 'inputs.c', 'inspect.c', 'interrupt.c', 'job.c',
  'journal.c', 'lists.c', 'main.c', 'match.c', 'mates.c', 'numbers.c', 'options.c', 'output.c',
  'progress.c', 'search.c', 'searching.c', 'target.c', 'templates.c', 'text.c', 'train.c',
  'values.c',
  dependencies: fpindex_dep,
  install: true,
  install_rpath: to_prefix / get_option('libdir'),
)

install_man('fpindex.1')
