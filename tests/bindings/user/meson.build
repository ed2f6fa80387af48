project('user', 'cpp', default_options: ['cpp_std=c++17'])
executable('user', 'main.cpp', dependencies: dependency('fpindex', fallback: 'fpindex'))
