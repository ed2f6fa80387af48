afis_example = executable('afis', 'afis.c', 'vendor.c', dependencies: [simulate_dep, fpindex_dep])
