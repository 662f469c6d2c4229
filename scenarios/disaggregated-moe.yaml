# DeepSeek-R1 with prefill and decode on separate replicas.
#
# A prompt stalls every reply that shares its step, which a tight time per token cannot afford.
# Apart, each side gets the chip and layout that suit it. To see what that is worth:
#
#   fleetmix plan scenarios/disaggregated-moe.yaml
#   fleetmix plan scenarios/disaggregated-moe.yaml --set workloads.reasoning.disaggregated=false
#
# The prices are examples in the range of 2026 quotes. Put in your own.
name: Reasoning API, 2027

horizon:
  start: 2027-01
  months: 12

workloads:
  - name: reasoning
    model: deepseek-r1       # served in fp8, the checkpoint's own format
    engine: sglang
    kv_precision: fp8
    max_context: 65536
    requests: { input_tokens: 6000, output_tokens: 1200, spread: 70% }
    traffic: { peak: 150 req/s, shape: [40, 70, 100, 80], growth: 3%/month }
    latency: { ttft: 4s, tpot: 25ms }
    # Half of each GPU's 400 Gb/s port. The transfer counts towards the first token.
    disaggregated: { kv_transfer: 25GB/s }
    # The model's own multi-token prediction layer drafts one token.
    speculative: { draft_tokens: 1, acceptance: 85% }

# Prefill and decode pair up within one vendor, provider and region.
offers:
  - name: east-h200
    provider: acme
    region: us-east
    gpu: h200-sxm
    network: 400Gb/s         # lets a replica span nodes
    on_demand: $3.40/gpu-hour
    reserved:
      - { months: 12, price: $2.40/gpu-hour }

  - name: east-b200
    provider: acme
    region: us-east
    gpu: b200
    network: 400Gb/s
    on_demand: $6.20/gpu-hour
    reserved:
      - { months: 12, price: $4.40/gpu-hour }
