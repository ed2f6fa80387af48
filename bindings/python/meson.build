# The wheel: the package with one unversioned library inside it, and the command. That has the
# library built in, as no fixed path leads from pip's bin folder to the package.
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
  'fpindex',
  objects: [objects, fpindex_command.extract_all_objects(recursive: false)],
  dependencies: system_deps,
  install: true,
  install_tag: tag,
)
install_subdir('fpindex', install_dir: site, install_tag: tag,
               exclude_directories: ['__pycache__', 'cluster/__pycache__', 'report/__pycache__'])
