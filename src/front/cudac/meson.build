library_sources += files(
  'address.c', 'angles.c', 'assembly.c', 'atomic.c', 'builtin_names.c', 'builtin_types.c', 'call.c',
  'choice.c', 'class.c', 'collective.c', 'condition.c', 'constant.c', 'construction.c', 'convert.c',
  'declaration.c', 'declarator.c', 'deduction.c', 'device_text.c',
  'directive_if.c', 'directive_include.c',
  'directive_pragma.c', 'directive_value.c', 'goto.c',
  'element.c', 'emit.c', 'evaluation.c', 'expression.c', 'file.c', 'function.c', 'index.c',
  'initializer.c', 'instruction.c', 'kernel.c', 'lambda.c', 'lexer.c', 'library.c', 'literal.c',
  'loop.c', 'lower.c', 'macro.c', 'math.c', 'memory.c', 'name.c', 'object.c', 'operator.c',
  'outline.c', 'overload.c', 'parser.c', 'preprocessor.c', 'program.c', 'respell.c', 'scope.c',
  'signature.c', 'specifiers.c', 'statement.c', 'string.c', 'tag.c', 'template.c', 'type.c',
  'unknown.c', 'unmodelled.c')

subdir('headers')
