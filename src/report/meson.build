# NAME.c defines gm_NAME_view for each name in `views`.
library_sources += files('html.c', 'json.c', 'page.c', 'report.c', 'sections.c', 'table.c', 'unicode.c',
                         'units.c')
views = []

# Calculators
views += ['occupancy', 'roofline', 'coalesce', 'banks']

# Kernels
library_sources += files('advice.c', 'listing.c', 'sites.c')
views += ['analyze']

# Sweeps and pipelines
views += ['sweep', 'pipeline']

# Tool output and devices
library_sources += files('against.c', 'profile.c')
views += ['inspect', 'diff', 'devices']

# On a GPU
views += ['validate', 'measure', 'calibrate']
library_sources += files('card.c')

listed = []
foreach name : views
  library_sources += files(name + '.c')
  listed += 'X(@0@)'.format(name)
endforeach
configure_file(output: 'views.h', configuration: {'GM_VIEWS(X)': ' '.join(listed)})
