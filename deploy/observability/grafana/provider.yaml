apiVersion: 1
providers:
  - name: Breakbone
    folder: Breakbone
    options: { path: /etc/grafana/dashboards }
