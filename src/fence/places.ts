import { words } from "../core/values";

// Behind the fence the home folder is empty, but for what these name. So a login that we have never heard of is hidden too.

/** Where toolchains and libraries are installed. */
export const TOOLS =
  words(`.asdf .bun .cargo .conda .deno .dotnet .gem .ghcup .goenv .jdks .jenv .local/bin .local/lib .local/pipx
  .local/share/fnm .local/share/gem .local/share/mise .local/share/pipx .local/share/pypoetry .local/share/uv .local/share/virtualenvs
  .local/state/fnm_multishells .local/state/mise .local/state/nix .config/mise .mix .nix-profile .nodenv .nvm .opam .pixi .proto .pyenv .rbenv .rubies
  .rustup .rvm .sdkman .virtualenvs .volta anaconda3 go micromamba miniconda3 miniforge3 sdk  Library/Python`);

/** What tools write to keep from doing their work again. */
export const CACHES =
  words(`.cache .bun/install/cache .cargo/git .cargo/registry .ccache .composer/cache .gradle/caches .gradle/jdks .gradle/wrapper
  .hex/packages .ivy2/cache .local/share/pnpm .m2/repository .m2/wrapper .npm .nuget/packages .pnpm-store .yarn/berry go/pkg
  Library/Caches Library/pnpm`);

/** Settings that tools need, such as a registry's mirror. Each may hold a login too, so the code gets a copy without it. */
export const SETTINGS =
  words(`.bundle/config .cargo/config.toml .config/git/attributes .config/git/config .config/git/ignore .config/go/env
  .config/husky/init.sh .config/pip/pip.conf .config/uv/uv.toml .gemrc .gitconfig .gitignore .gitignore_global .gradle/gradle.properties
  .m2/settings.xml .m2/toolchains.xml .npmrc .pip/pip.conf .tool-versions .yarnrc .yarnrc.yml`);

/** What a download of dependencies may read as well. */
export const REGISTRY_LOGINS =
  words(`.cargo/credentials .cargo/credentials.toml .composer/auth.json .config/composer/auth.json
  .config/pypoetry .gem/credentials .local/share/gem/credentials .local/share/uv/credentials .netrc .ssh/config .ssh/known_hosts`);

/** Logins that lie among the tools and the caches, or in a home folder that is itself the checkout. */
export const LOGINS =
  words(`.aws .azure .cache/huggingface/stored_tokens .cache/huggingface/token .cache/git .claude .claude.json .codex .config/gcloud
  .config/gh .config/glab-cli .copilot .docker .git-credentials .gnupg .kube .local/share/keyrings .local/share/opencode .pypirc .ssh
  Library/Keychains`);

/** These name a folder or a file of logins, wherever that is. */
export const LOGIN_VARIABLES =
  words(`AWS_SHARED_CREDENTIALS_FILE AZURE_CONFIG_DIR CLAUDE_CONFIG_DIR CLOUDSDK_CONFIG CODEX_HOME COPILOT_HOME
  DOCKER_CONFIG GH_CONFIG_DIR GLAB_CONFIG_DIR GNUPGHOME GOOGLE_APPLICATION_CREDENTIALS KUBECONFIG OPENCODE_CONFIG SSH_AUTH_SOCK`);

/** These name a folder of tools or libraries, or one that a tool writes its cache to. */
export const TOOL_VARIABLE = /^(?!XDG_|AWAY_TEAM)\w*(PATH|_HOME|ROOT|_PREFIX|_DIR|_ENV|_CERTS?|_CERT_FILE|_BUNDLE)$/;
export const CACHE_VARIABLE = /^(\w*CACHE(_DIR|_HOME|_FOLDER)?|npm_config_cache)$/i;

/** What the system keeps under /run, beside the sockets of Docker and the keyring. */
export const SYSTEM_FILES = words(
  "/run/current-system /run/NetworkManager /run/opengl-driver /run/resolvconf /run/systemd/resolve",
);
export const DATABASE_SOCKETS = words("/run/mysqld /run/postgresql /run/redis /tmp/.s.PGSQL.5432 /tmp/mysql.sock");
