/** The files that tell a CI service what to run, with the repository's secrets. */
export const CI_FILE = new RegExp(
  `^(${[
    String.raw`\.(github|gitea|forgejo|circleci|buildkite|woodpecker|semaphore|teamcity|tekton|builds|azure-pipelines|azuredevops|gitlab/ci)/.*`,
    String.raw`\.(gitlab-ci|travis|drone|cirrus|woodpecker|appveyor|readthedocs)\.ya?ml`,
    String.raw`(.*/)?Jenkinsfile[\w.-]*`,
    String.raw`(azure-pipelines|bitbucket-pipelines|appveyor|cloudbuild|buildspec|codefresh|codemagic|bitrise)[\w.-]*\.ya?ml`,
  ].join("|")})$`,
);
