import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';

/** The directories of the viewer. Each imports only from those before it. */
const LAYERS = ['lib', 'data', 'state', 'draw', 'views', 'panels', 'compare'];

function layerRule(layer, index) {
  const regex = `^\\.\\./(?!(${LAYERS.slice(0, index).join('|')})/)`;
  const message = `The layers import only leftward: ${LAYERS.join(', ')}.`;
  return {
    files: [`viewer/${layer}/*.{ts,tsx}`],
    rules: { 'no-restricted-imports': ['error', { patterns: [{ regex, message }] }] },
  };
}

export default defineConfig(
  globalIgnores(['build/', 'build-*/']),
  js.configs.recommended,
  {
    rules: { eqeqeq: 'error', 'no-var': 'error', 'prefer-const': 'error' },
  },
  {
    files: ['viewer/**/*.{ts,tsx}', 'bench/*.ts'],
    extends: [typescript.configs.strictTypeChecked, typescript.configs.stylisticTypeChecked],
    languageOptions: {
      parserOptions: { projectService: true },
    },
    rules: {
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
    },
  },
  LAYERS.map(layerRule),
  {
    files: ['**/*.mjs', 'eslint.config.js'],
    languageOptions: { globals: globals.nodeBuiltin },
  },
  {
    // These hand functions to the page to run.
    files: ['tests/browser/**/*.mjs'],
    languageOptions: { globals: globals.browser },
  },
);
