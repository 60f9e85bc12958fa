# For compose.yaml. The rules and dashboards select on these job names and on `namespace`.
global:
  scrape_interval: 15s
rule_files: [rules.yaml]
scrape_configs:
  - job_name: breakbone-classifier
    static_configs:
      - { targets: ["classifier:3000"], labels: { namespace: breakbone } }
  - job_name: breakbone-forecaster
    static_configs:
      - { targets: ["forecaster:3000"], labels: { namespace: breakbone } }
