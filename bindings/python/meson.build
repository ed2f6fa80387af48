# The wheel: the package, and inside it one unversioned library and the command that links it.
interpreter = import('python').find_installation(pure: false)
site = interpreter.get_install_dir()
tag = 'python-runtime'

private_library = shared_library(
  'fpindex',
  objects: objects,
  dependencies: system_deps,
  link_args: '-Wl,--version-script=' + meson.project_source_root() / 'lib' / 'fpindex.map',
  link_depends: export_map,
  install: true,
  install_dir: site / 'fpindex',
  install_tag: tag,
)
executable(
  'fpindex-command',
  objects: fpindex_command.extract_all_objects(recursive: false),
  link_with: private_library,
  dependencies: system_deps,
  link_args: '-Wl,-rpath,$ORIGIN',
  install: true,
  install_dir: site / 'fpindex',
  install_tag: tag,
)
install_subdir('fpindex', install_dir: site, install_tag: tag,
               exclude_directories: ['__pycache__', 'cluster/__pycache__', 'report/__pycache__'])
interpreter.install_sources('fpindex_command.py')
