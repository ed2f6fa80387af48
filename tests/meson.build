default_data = meson.project_source_root() / '..' / 'shared'

# Tests that are slow, or need more than a C compiler and Python, run in one configuration only.
release_tests = get_option('package_tests')

# For tests that install the build, through installation.py. Being long, they start first.
installed_test = {
  'env': {'FPINDEX_BUILD': meson.project_build_root(), 'PYTHONPATH': meson.current_source_dir()},
  'depends': [libfpindex, fpindex_command, simulate_command],
  'suite': 'packages',
  'priority': 1,
  'timeout': 900,
}

subdir('unit')
subdir('fuzz')

# These start the command and the compiler, so they run natively only.
if not meson.is_cross_build()
  python = find_program('python3')
  run_unittest = files('run_unittest.py')
  subdir('cli')
  if get_option('b_sanitize') == 'none'
    subdir('abi')
  endif
endif

if release_tests
  subdir('bindings')
  subdir('manual')
  subdir('examples')
endif
