library_sources += files('builtin_types.c', 'constant.c', 'expression.c', 'lexer.c', 'literal.c',
                         'parser.c', 'type.c')
