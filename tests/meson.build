default_data = meson.project_source_root() / '..' / 'shared'

subdir('unit')
