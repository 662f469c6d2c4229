# Three written quotes for a growing assistant, with some spot allowed. The providers and their
# prices are invented; put your own in their place.
name: Assistant on three quotes, 2027
horizon: { start: 2027-01, months: 12 }

workloads:
  - name: assistant
    model: llama-3.3-70b
    precision: [fp8, bf16]
    max_context: 32768
    requests: { input_tokens: 2000, output_tokens: 400 }
    traffic: { peak: 200 req/s, shape: diurnal, growth: 6%/month }
    latency: { ttft: 1.5s, tpot: 50ms }

offers:
  # Cheap by the hour and on spot, but the quota is small.
  - name: north-h100
    provider: north
    region: us-east
    gpu: h100-sxm
    max_nodes: 12
    on_demand: $2.60/gpu-hour
    spot: { price: $1.20/gpu-hour, availability: 80%, mean_lifetime: 8h, restart: 6min }
    reserved:
      - { months: 12, price: $2.10/gpu-hour }

  # Plenty under contract, and little at short notice.
  - name: harbor-h200
    provider: harbor
    region: us-west
    gpu: h200-sxm
    max_nodes: 40
    max_on_demand_nodes: 6
    on_demand: $3.60/gpu-hour
    reserved:
      - { months: 6, price: $2.70/gpu-hour }
      - { months: 12, price: $2.30/gpu-hour, upfront: 20% }

  # The newest chip, by the node, from April.
  - name: summit-b200
    provider: summit
    region: us-east
    gpu: b200
    available_from: 4
    max_nodes: 4
    on_demand: $52/node-hour
    reserved:
      - { months: 6, price: $36/node-hour }

constraints:
  max_spot_share: 25%           # without this, nothing is served from spot
