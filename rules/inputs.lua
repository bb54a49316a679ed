-- What counts as an input of a test, besides its code.
local tcm = require("tcm")

tcm.rule {
  name = "IGNORED_PATHS",
  type = "set",
  help = "Files and folders that never count. `/x` is absolute, `~/x` in the home folder, `$TMPDIR/x` in the temporary "
    .. "one, `./x` in the codebase, and `x` anywhere; `*` matches within a name.",
  default = tcm.set([[
    /proc /sys /dev /etc/ld.so.cache /etc/resolv.conf
    node_modules/.cache node_modules/.vite node_modules/.vite-temp node_modules/.vitest __pycache__
    tsconfig.tmp.tsbuildinfo ~/.cache/swc-native-* ~/.cache/tcm-runners ~/.local/share/vitest
    ~/.npm/_logs ~/.npm/_cacache ~/.npm/_update-notifier-last-checked
    $TMPDIR/node-compile-cache $TMPDIR/v8-compile-cache* $TMPDIR/tsx-* $TMPDIR/jest $TMPDIR/jest_*
  ]]),
}

tcm.rule {
  name = "IGNORED_ENV",
  type = "set",
  help = "Variables that count only when they are asked for by name. A closing `*` matches any text.",
  default = tcm.set([[
    _ PWD OLDPWD SHLVL SHELL PATH MANPATH INFOPATH HOSTNAME MAIL MOTD_SHOWN PS1 PS2 PS4 PROMPT_COMMAND HISTFILE*
    HISTSIZE HISTCONTROL HISTTIMEFORMAT EDITOR VISUAL PAGER LESS LESSOPEN LESSCLOSE LS_COLORS LSCOLORS BASH_FUNC_*
    ZSH ZSH_* ZDOTDIR STARSHIP_* ATUIN_* DIRENV_* __MISE_* NVM_* FNM_* SUDO_* SSH_* GPG_TTY GIT_ASKPASS

    TERM TERM_* TERMINFO* TERMINATOR_* TERMINAL_EMULATOR COLORTERM COLORFGBG COLUMNS LINES WINDOW WINDOWID STY TMUX*
    ZELLIJ* VTE_VERSION GNOME_* KONSOLE_* KITTY_* WEZTERM_* ALACRITTY_* GHOSTTY_* ITERM_* LC_TERMINAL* TILIX_ID WT_*
    WSL* VSCODE_* DISPLAY WAYLAND_DISPLAY XAUTHORITY DBUS_* DESKTOP_SESSION DESKTOP_STARTUP_ID SESSION_MANAGER
    XDG_SESSION_* XDG_SEAT* XDG_VTNR XDG_RUNTIME_DIR XDG_ACTIVATION_TOKEN GIO_LAUNCHED_* INVOCATION_ID JOURNAL_STREAM
    SYSTEMD_EXEC_PID MANAGERPID MEMORY_PRESSURE_* HYPERFINE_*

    npm_* INIT_CWD NODE COLOR PNPM_SCRIPT_SRC_DIR TCM_*

    GITHUB_* RUNNER_* ACTIONS_* ImageVersion CI_* GITLAB_* BUILDKITE_* CIRCLE_* TRAVIS_* BITBUCKET_* DRONE_* TEAMCITY_*
    CODEBUILD_* JENKINS_* HUDSON_* BUILD_ID BUILD_NUMBER BUILD_TAG BUILD_URL BUILD_DISPLAY_NAME BUILD_VCS_NUMBER*
    JOB_NAME JOB_BASE_NAME JOB_URL JOB_DISPLAY_URL RUN_DISPLAY_URL EXECUTOR_NUMBER NODE_NAME NODE_LABELS STAGE_NAME
    WORKSPACE WORKSPACE_TMP GIT_COMMIT GIT_BRANCH GIT_PREVIOUS_* BRANCH_NAME CHANGE_ID CHANGE_URL CHANGE_BRANCH
    BUILD_BUILD* BUILD_SOURCE* BUILD_REPOSITORY_* BUILD_REQUESTEDFOR* BUILD_QUEUEDBY* BUILD_REASON BUILD_CONTAINERID
    AGENT_ID AGENT_NAME AGENT_MACHINENAME AGENT_JOB* SYSTEM_JOB* SYSTEM_PHASE* SYSTEM_STAGE* SYSTEM_TASK* SYSTEM_PLANID
    SYSTEM_TIMELINEID SYSTEM_PIPELINESTARTTIME SYSTEM_PULLREQUEST_* SYSTEM_ACCESSTOKEN
  ]]),
}

tcm.rule {
  name = "TRUSTED_SERVICES",
  type = "set",
  help = "Servers whose answers are taken not to change: `HOST:PORT`, `HOST`, or the path of a socket.",
  default = {},
}

tcm.rule {
  name = "EXIT_WAIT_MS",
  type = "integer",
  min = 0,
  help = "How long tcm waits for the processes that a test left running.",
  default = 5000,
}

tcm.rule {
  name = "PLAIN_PROGRAMS",
  type = "set",
  help = "Programs whose use of variables tcm can see. Any other depends on all but IGNORED_ENV.",
  default = tcm.set([[
    node nodejs sh dash bash git grep sed find xargs diff cmp tar gzip which openssl ps pgrep getconf flock setsid
    [ base64 basename cat chmod cp cut date dd dirname du echo expr false head id kill ln ls md5sum mkdir mkfifo mktemp
    mv nice nohup nproc od printf pwd readlink realpath rm rmdir seq sha1sum sha256sum sleep sort stat tail tee test
    tcm timeout touch tr true uname uniq wc whoami yes
  ]]),
}

tcm.rule {
  name = "RESOLVING_ADDONS",
  type = "set",
  help = "Addons that look for files without libc, by their file's name up to the first dot. Whoever loads one depends "
    .. "on which files the codebase has.",
  default = tcm.set("resolver rolldown-binding oxc-node oxlint"),
}

tcm.rule {
  name = "DESCRIPTIVE_FIELDS",
  type = "set",
  help = "Fields of package.json that a runner or transformer is taken not to use.",
  default = tcm.set([[
    version description keywords author contributors maintainers license homepage repository bugs funding scripts tcm
  ]]),
}

tcm.rule {
  name = "program_inputs",
  type = "function",
  returns = "table",
  help = "The files that a program which can't be followed, or a static service, reads; nil if they are not known.",
  ---@param program StaticProgram
  ---@return string[]?
  default = function(program)
    -- Asked only to transform, esbuild gets each text through a pipe.
    if program.name == "esbuild" and program.service and not program.bundled then return {} end
  end,
}

tcm.rule {
  name = "names_sought",
  type = "function",
  returns = "table",
  help = "The names for which a static program lists the folders above the codebase; nil if it may want any.",
  ---@param program string its name
  ---@return string[]?
  default = function(program)
    if program ~= "esbuild" then return nil end
    return { "package.json", "tsconfig.json", "jsconfig.json", "node_modules", ".pnp.cjs", ".pnp.js", ".pnp.data.json" }
  end,
}
