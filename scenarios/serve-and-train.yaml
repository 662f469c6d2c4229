# A lab that serves two models and trains its next one, on two vendors, within the power that it has
# contracted. The providers and their prices are invented; put your own in their place.
name: Serve and train, 2027
horizon: { start: 2027-01, months: 12 }

workloads:
  - name: assistant
    model: llama-3.3-70b
    precision: fp8
    max_context: 32768
    requests: { input_tokens: 2000, output_tokens: 400 }
    traffic: { peak: 1100 req/s, shape: diurnal, growth: 3%/month }
    latency: { ttft: 1.5s, tpot: 50ms }

  - name: autocomplete
    model: llama-3.1-8b
    precision: fp8
    requests: { input_tokens: 1200, output_tokens: 40 }
    traffic: { peak: 2500 req/s, shape: business-hours }
    latency: { ttft: 300ms, tpot: 25ms }

jobs:
  # One run that must not stop: it holds the same nodes from March to June.
  - name: next-model
    kind: pre-training
    model: { parameters: 32B }
    tokens: 8T
    sequence_length: 8192
    from: 3
    until: 6
    allowed: { vendors: nvidia }      # the training stack has not been ported

  # These can stop and resume, so they fill the nights of nodes that are reserved for the day.
  - name: instruction-tuning
    kind: fine-tuning
    model: { parameters: 32B }
    tokens: 150B
    from: 7
    until: 8
    interruptible: true

  - name: preference-training
    kind: rlhf
    model: { parameters: 32B }
    requests: 20M                     # replies sampled, in all
    input_tokens: 1000
    output_tokens: 1500
    from: 9
    until: 10
    interruptible: true

  - name: synthetic-data
    kind: batch-inference
    model: llama-3.3-70b
    precision: fp8
    requests: 1.5B
    input_tokens: 800
    output_tokens: 600

offers:
  # The cheapest by the hour, and only under contract.
  - name: north-h100
    provider: north
    region: us-east
    gpu: h100-sxm
    network: 400Gb/s
    max_nodes: 200
    reserved:
      - { months: 12, price: $1.45/gpu-hour }

  - name: harbor-h200
    provider: harbor
    region: us-west
    gpu: h200-sxm
    network: 400Gb/s                  # for each GPU; training across nodes depends on it
    max_nodes: 140
    max_on_demand_nodes: 24
    on_demand: $3.60/gpu-hour
    reserved:
      - { months: 4, price: $2.70/gpu-hour }
      - { months: 12, price: $2.20/gpu-hour }

  - name: summit-b200
    provider: summit
    region: us-east
    gpu: b200
    network: 400Gb/s
    available_from: 3
    max_nodes: 120
    max_on_demand_nodes: 8
    on_demand: $6.50/gpu-hour
    reserved:
      - { months: 4, price: $5.60/gpu-hour }
      - { months: 10, price: $4.90/gpu-hour }

  - name: mesa-mi325x
    provider: mesa
    region: us-central
    gpu: mi325x
    network: 400Gb/s
    max_nodes: 120
    max_on_demand_nodes: 24
    on_demand: $2.80/gpu-hour
    reserved:
      - { months: 12, price: $1.90/gpu-hour }

constraints:
  max_vendor_share: 80%               # of the requests served, in every hour
  porting_cost: { amd: $250k }
  max_power: 2MW                      # moves work from the cheap H100s to B200s, which do more a watt
