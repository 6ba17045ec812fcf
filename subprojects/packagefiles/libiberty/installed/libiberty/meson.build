# The headers, under the folder that a system has them in.
foreach header : ['ansidecl.h', 'demangle.h', 'libiberty.h']
  configure_file(input: '../../include' / header, output: header, copy: true)
endforeach
