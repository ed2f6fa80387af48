# Each folder adds programs, by name. A program defines test_suite().
unit_tests = {}
subdir('support')
subdir('core')
subdir('formats')
subdir('tables')
subdir('index')
subdir('mcc')
subdir('triplet')
subdir('extension')
subdir('search')
subdir('live')

# Emulation and ThreadSanitizer are slow, so each runs only the programs where it can find a fault.
narrow_suites = {
  'kernels': ['context', 'features', 'geometry', 'index_file_format', 'maths', 'mcc_clusters',
              'mcc_cylinder', 'mcc_paper', 'mcc_profiles', 'mcc_tuned', 'prints', 'search_answers',
              'search_faults', 'search_verifier', 'search_votes', 'triplet_faults',
              'triplet_search', 'triplet_sets', 'workers'],
  'threads': ['context', 'index_concurrency', 'index_writer', 'live_access', 'live_control',
              'live_stress', 'mcc_profiles', 'plugin_lsh', 'search_answers', 'search_decisions',
              'search_filters', 'search_subjects', 'search_votes', 'triplet_search', 'workers'],
}

programs = {}
foreach name, test_sources : unit_tests
  suites = ['unit']
  foreach suite, names : narrow_suites
    suites += name in names ? [suite] : []
  endforeach
  programs += {name: executable(name, test_sources, dependencies: test_support_dep)}
  test(name, programs[name], suite: suites, timeout: 600)
endforeach

foreach suite, names : narrow_suites
  members = []
  foreach name : names
    members += programs[name]
  endforeach
  alias_target(suite + '_suite', members)
endforeach
