# The whole library, and a backend that replays another index's neighbours: see faiss_peer.py.
shared_module(
  'cylinders', 'cylinders.c',
  objects: objects,
  include_directories: private_include,
  dependencies: system_deps,
  build_by_default: get_option('tests'),
)

shared_module('fit_inspector', 'fit_inspector.c', objects: objects,
              include_directories: private_include, dependencies: system_deps,
              build_by_default: false)

executable('encode_samples', 'features/encode_samples.c', '../unit/formats/encode.c',
           include_directories: include_directories('../unit/formats'),
           dependencies: [fpindex_dep, simulate_dep], build_by_default: get_option('tests'))
