# The library behind `crew new`. A folder goes to a role by its name (`folders`), else by the dependencies in its own
# manifest (`uses`), else by the endings of most of its files (`endings`). `paths` are owned where they exist, and the
# first is the fallback for a role that was asked for. A role with no `paths` only advises.
presets:
  default: [backend, frontend, tester, docs]
roles:
  backend:
    for: server code, endpoints and business logic
    care: Validate input at the edge, keep handlers thin, and leave existing responses as callers know them.
    folders: [backend, server, servers, api, controllers, handlers, routes, routers, middleware, http, views]
    uses:
      [
        express,
        fastify,
        koa,
        hono,
        "@nestjs/core",
        django,
        flask,
        fastapi,
        rails,
        sinatra,
        spring-boot,
        gin-gonic,
        axum,
        actix-web,
        laravel,
        aspnetcore,
      ]
    paths: [server/**]
  frontend:
    for: the user interface, its components, state and styles
    care: Reuse the components and styles that exist, and cover the loading, empty and error states.
    folders: [frontend, web, webapp, client, ui, components, pages, static, public, styles, templates, hooks]
    uses: [react, vue, svelte, next, nuxt, "@angular/core", solid-js]
    endings: [tsx, jsx, vue, svelte, css, scss, html]
    paths: [web/**]
  library:
    for: the core code and its public interface
    care: Keep the public interface small, and break no caller.
    paths: [src/**]
  cli:
    for: commands, flags and terminal output
    care: Flags, exit codes and output are an interface that scripts depend on. Send errors to standard error.
    folders: [cli, cmd, bin, commands]
    uses: [clap, cobra, click, typer, commander, yargs, citty]
    paths: [cli/**]
  mobile:
    for: the iOS and Android apps
    care: Keep work off the main thread, and expect the network and the process to vanish.
    folders: [mobile, ios, android]
    uses: [react-native, expo, flutter]
    endings: [swift, dart]
    paths: [mobile/**]
  desktop:
    for: the desktop shell, its windows and packaging
    care: Keep the bridge to the system narrow, and assume nothing about paths or line endings.
    folders: [desktop, electron, src-tauri]
    uses: [electron, tauri]
    paths: [desktop/**]
  data:
    for: the database schema, migrations and queries
    care: Never edit a migration that has shipped. Each new one must be safe on a full table, and reversible.
    folders: [db, database, data, migrations, migrate, models, schema, prisma, sql, storage]
    endings: [sql, prisma]
    paths: [db/**]
  pipelines:
    for: batch jobs, queues and data pipelines
    care: A job may run twice or stop halfway, so make each step safe to repeat.
    folders: [pipelines, etl, dags, jobs, workers, tasks, queues]
    uses: [airflow, dagster, dbt-core, celery]
    paths: [pipelines/**]
  ml:
    for: models, training, evaluation and notebooks
    care: Fix the seeds, keep test data out of training, and give each metric with its baseline.
    folders: [ml, training, notebooks, experiments, evals]
    uses: [torch, tensorflow, scikit-learn, jax, transformers]
    endings: [ipynb]
    paths: [ml/**]
  contracts:
    for: API schemas and protocol definitions
    care: Add, never change or reuse, what clients already read. Regenerate code with the project's own command.
    folders: [proto, protos, openapi, graphql, schemas]
    endings: [proto, graphql]
    paths: [proto/**]
  integrations:
    for: adapters to outside services and plugins
    care: Every outside call needs a time limit and a failure path. Test against a stand-in.
    folders: [integrations, adapters, connectors, providers, plugins, extensions, contrib]
    paths: [integrations/**]
  native:
    for: native code, bindings and firmware
    care: Say who owns each buffer, check every length, and keep the binary interface stable.
    folders: [native, firmware, drivers, bindings, ffi]
    paths: [native/**]
  infra:
    for: containers, deployment and cloud resources
    care: Validate and plan, but never apply. Pin versions, and keep secrets out of files.
    folders: [infra, infrastructure, deploy, deployment, terraform, k8s, kubernetes, helm, charts, docker, ansible]
    endings: [tf, bicep]
    paths: [infra/**, Dockerfile*, docker-compose*, compose.y*ml]
  build:
    for: CI workflows, build scripts and releases
    care: Give each job the least permissions, and keep every step runnable on a developer's machine.
    folders: [scripts, tools, tooling, ci, .ci, .circleci, packaging]
    paths: [.github/workflows/**, .gitlab-ci.yml, Jenkinsfile, Makefile]
  tester:
    for: tests and their fixtures
    care: Test behaviour and not structure. See each new test fail first, and never weaken one to make it pass.
    folders: [test, tests, spec, specs, __tests__, e2e, testdata, fixtures, cypress]
    paths: [tests/**]
  performance:
    for: benchmarks and load tests
    care: Measure before and after in one run, and report the ratio with its method.
    folders: [bench, benches, benchmark, benchmarks, perf]
    paths: [bench/**]
  security:
    for: authentication, permissions and secrets
    care: Deny by default, use the platform's own cryptography, and test the refusal as well as the success.
    folders: [auth, authentication, security, crypto, permissions]
    paths: ["**/auth/**", SECURITY.md]
  docs:
    for: documentation and examples
    care: Describe the product as it is today, and run every command that you write down.
    folders: [docs, doc, documentation, examples, guides, man, website]
    uses: ["@docusaurus/core", vitepress, nextra, "@astrojs/starlight"]
    endings: [md, mdx, rst, adoc]
    paths: [docs/**, README*, CHANGELOG*, CONTRIBUTING*]
  translation:
    for: translations and locale data
    care: Keep every placeholder and plural form, and never build a sentence from parts.
    folders: [locale, locales, i18n, l10n, translations]
    endings: [po, xliff, arb]
    paths: [locales/**]
  accessibility:
    for: an accessibility review of the interface
    care: Check names, roles, focus order, keyboard use and contrast.
  architect:
    for: a review of boundaries, dependencies and design
    care: Check which way the dependencies point, and prefer removing a part to adding one.
