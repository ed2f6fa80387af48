default_data = meson.project_source_root() / '..' / 'shared'

subdir('unit')

# These start the command and the compiler, so they run natively only.
if not meson.is_cross_build()
  python = find_program('python3')
  run_unittest = files('run_unittest.py')
  subdir('cli')
  if get_option('b_sanitize') == 'none'
    subdir('abi')
  endif
endif
