# Include from .gitlab-ci.yml. The image has clvet and an OpenCL loader, and a job called `build`
# leaves the driver at dist/libdriver.so.
clvet-shard:
  needs: [build]
  parallel: 4
  script:
    # Exit codes 1 and 2 are left to the gate job.
    - >-
      clvet --icd dist/libdriver.so --baseline ci/baselines --output "shards/$CI_NODE_INDEX"
      --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL" || [ $? -le 2 ]
  artifacts:
    when: always
    paths: [shards/*/results.jsonl]

clvet-gate:
  needs: [clvet-shard]
  when: always
  script:
    - clvet report shards --output report
  artifacts:
    when: always
    paths: [report]
    reports:
      junit: report/junit.xml
