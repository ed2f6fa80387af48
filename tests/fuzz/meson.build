# Each is NAME.c, as fuzz.h describes.
fuzz_targets = [
  'base64',
  'cards',
  'finger_records',
  'index',
  'manifests',
  'text',
  'transactions',
]

fuzz_deps = [fpindex_internal_dep, encode_dep, simulate_dep]
fuzz_support = static_library('fuzz_support', 'reading.c', 'replay.c', dependencies: fuzz_deps)
foreach name : fuzz_targets
  target = static_library('target_' + name, name + '.c', dependencies: fuzz_deps)
  program = {'link_whole': target, 'link_with': fuzz_support, 'dependencies': fuzz_deps}
  test('replay_' + name, executable('replay_' + name, kwargs: program), suite: 'unit', timeout: 600)
  # libFuzzer's main() leaves replay.c's in its archive.
  executable('fuzz_' + name, kwargs: program, link_args: '-fsanitize=fuzzer', build_by_default: false)
endforeach
