# One chat service for a year. With no `offers`, the dated built-in price list is used.
workloads:
  - name: chat
    model: llama-3.3-70b                                  # `fleetmix catalog models` lists the names
    requests: { input_tokens: 1500, output_tokens: 300 }  # the mean lengths
    traffic: { peak: 120 req/s, shape: diurnal }          # the busiest hour, and how the day varies
    latency: { ttft: 1s, tpot: 50ms }                     # kept by 95% of requests
