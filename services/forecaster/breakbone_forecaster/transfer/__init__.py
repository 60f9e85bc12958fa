"""What forecasting one disease from another needs: clusters, Rt, totals and errors on a common scale."""
