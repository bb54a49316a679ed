import { execFileSync } from 'node:child_process';
import { join } from 'node:path';

/** Runs a shipped app. An installed package has them beside dist/; in the codebase, tcm says where they are. */
export function runApp(name: string, args: string[]): void {
  const apps = process.env.TCM_APPS ?? join(__dirname, '../tcm/apps');
  execFileSync('tcm', ['run', join(apps, name, 'codebase.sqlite'), ...args], { stdio: 'inherit' });
}
