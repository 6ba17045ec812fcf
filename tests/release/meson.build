python = find_program('python3')

# Each public header alone, as C99 and as C++. No public struct has padding: a field that a later
# version put there would hold an older program's garbage.
strict_arguments = ['-Werror', '-Wpadded']
languages = {'c': 'c_std=c99'}
if add_languages('cpp', native: false, required: false)
  languages += {'cpp': 'cpp_std=c++11'}
endif
foreach language, standard : languages
  units = []
  foreach name : public_headers
    units += configure_file(input: 'header.in', output: '@0@_alone.@1@'.format(name, language),
                            configuration: {'NAME': name})
  endforeach
  static_library('headers_' + language, units, include_directories: public_include,
                 c_args: strict_arguments, cpp_args: strict_arguments, override_options: standard)
endforeach

test_programs += {'api': files('test_api.c', '../support/kernels.c'),
                  'format_1': files('test_format_1.c', '../support/kernels.c')}

foreach name : ['manual', 'promises']
  test(name, python, args: [files(name + '.py'), gpumodel], timeout: 1800)
endforeach

if not meson.is_subproject()
  foreach shell : ['bash', 'zsh', 'fish']
    if find_program(shell, required: false).found()
      test('completion_' + shell, python, args: [files('completion.py'), gpumodel, shell],
           timeout: 1800)
    else
      skipped_programs += {'completion_' + shell: shell}
    endif
  endforeach
endif

# A program that is not itself built with a sanitizer cannot load a library that is.
if get_option('b_sanitize') == 'none'
  if 'cpp' in languages and find_program('cmake', required: false).found()
    test_programs += {'cmake_example': files('test_cmake_example.c')}
  else
    skipped_programs += {'cmake_example': 'cmake and a C++ compiler'}
  endif
endif
