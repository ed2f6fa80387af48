unit_tests += {
  'mcc_cylinder': files('rig.c', 'reference.c', 'test_cylinder.c'),
  'mcc_clusters': files('rig.c', 'test_clusters.c'),
  'mcc_paper': files('rig.c', 'reference.c', 'test_paper.c'),
  'mcc_tuned': files('rig.c', 'test_tuned.c'),
  'mcc_profiles': files('rig.c', 'test_profiles.c'),
}
