subdir('cudac')
subdir('ptx')
subdir('launches')
