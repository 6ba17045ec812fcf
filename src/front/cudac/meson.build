library_sources += files(
  'atomic.c', 'builtin_names.c', 'builtin_types.c', 'call.c', 'choice.c', 'collective.c',
  'constant.c', 'convert.c', 'declaration.c', 'declarator.c', 'element.c', 'emit.c', 'expression.c',
  'file.c', 'function.c', 'index.c', 'initializer.c', 'instruction.c', 'lexer.c', 'library.c',
  'literal.c', 'lower.c', 'macro.c', 'math.c', 'memory.c', 'object.c', 'operator.c', 'parser.c',
  'preprocessor.c', 'program.c', 'respell.c', 'scope.c', 'specifiers.c', 'statement.c', 'tag.c',
  'type.c')

library_sources += files('address.c', 'assembly.c', 'condition.c', 'directive_if.c',
  'directive_include.c', 'loop.c')

subdir('headers')
