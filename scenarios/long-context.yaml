# Questions about contracts and filings. Most are short, and a few bring a whole document.
# The application knows which is which, so each kind can go to the chip that serves it most cheaply.
#
#   fleetmix plan scenarios/long-context.yaml
#   fleetmix simulate scenarios/long-context.yaml
#
# The prices are examples in the range of 2026 quotes. Put in your own.
name: Document assistant, 2027

horizon:
  start: 2027-01
  months: 12

workloads:
  - name: documents
    model: llama-3.3-70b
    precision: [fp8]
    kv_precision: fp8        # at these lengths the KV cache outweighs the model
    max_context: 131072
    requests:
      - { name: question, share: 70%, input_tokens: 3000, output_tokens: 350 }
      - { name: chapter, share: 25%, input_tokens: 24000, output_tokens: 600 }
      # Whole documents are cut to fit the context, so their lengths vary less.
      - { name: filing, share: 5%, input_tokens: 90000, output_tokens: 900, spread: 25% }
    prefix_cache: 40%        # follow-up questions reuse the document
    traffic: { peak: 20 req/s, shape: [15, 15, 60, 100, 90, 35], growth: 3%/month }
    latency: { ttft: 20s, tpot: 60ms }

offers:
  - name: north-h100
    provider: north
    gpu: h100-sxm
    on_demand: $2.90/gpu-hour
    reserved:
      - { months: 12, price: $2.10/gpu-hour }

  - name: north-h200
    provider: north
    gpu: h200-sxm
    on_demand: $3.60/gpu-hour
    reserved:
      - { months: 12, price: $2.60/gpu-hour }

  - name: south-b200
    provider: south
    gpu: b200
    on_demand: $6.50/gpu-hour
    reserved:
      - { months: 12, price: $4.60/gpu-hour }
    max_nodes: 3             # all that south will promise
