import js from '@eslint/js';
import globals from 'globals';

export default [
  { ignores: ['build*/', '.tools/', '**/dist/'] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    rules: {
      eqeqeq: ['error', 'smart'],
      'no-unused-vars': ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }],
      'no-var': 'error',
      'prefer-const': 'error',
    },
  },
  { files: ['**/*.js'], languageOptions: { sourceType: 'commonjs' } },
  { files: ['src/report/**'], languageOptions: { globals: globals.browser } },
];
