# A coordinator and two nodes of four ranks. docker/run.sh runs a job on them, and cleans up.

x-common: &common
  image: localhost/hcclsim
  cap_drop: [ALL]
  security_opt: ["no-new-privileges"]

x-settings: &settings
  HCCLSIM_COORDINATOR: coordinator:7600
  HCCLSIM_SECRET_FILE: /secret/secret # which the coordinator creates, and the nodes wait for
  JOB: ${JOB:-matmul_all_reduce_add.py} # options, script and arguments, quoted as for a shell

x-node: &node
  <<: *common
  environment: *settings
  depends_on: [coordinator]
  volumes:
    - secret:/secret:ro
    - ${JOB_FOLDER:-../examples}:/job:ro
  entrypoint: [sh, -c]

services:
  coordinator:
    <<: *common
    build:
      context: ..
      dockerfile: docker/Dockerfile
      args:
        BASE: ${HCCLSIM_BASE_IMAGE:-python:3.12-slim}
    hostname: coordinator
    environment: *settings
    volumes:
      - secret:/secret
    command: [serve, --listen, "coordinator:7600"]
    healthcheck:
      test: hcclsim status
      interval: 10s
      timeout: 10s

  node0:
    <<: *node
    hostname: node0
    command:
      - eval "exec hcclsim launch -n 8 --nnodes 2 --node-rank 0 $$JOB"

  node1:
    <<: *node
    hostname: node1
    # Compose stops everything once a container exits. This one stays, so node0 has the last word.
    command:
      - eval "hcclsim launch -n 8 --nnodes 2 --node-rank 1 $$JOB"; exec sleep infinity
    stop_signal: SIGKILL

networks:
  default:
    internal: true

volumes:
  secret:
