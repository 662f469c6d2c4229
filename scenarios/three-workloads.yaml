# A software company's three language-model products for a year, on the built-in price list.
# Procurement wants a second chip vendor, so that neither can name its price at renewal.
name: Three products, 2027
horizon: { start: 2027-01, months: 12 }

workloads:
  # Customers' support chat: busy by day, and growing steadily.
  - name: support-chat
    model: llama-3.3-70b
    precision: [fp8, bf16]      # fp8 has passed the team's evaluations, so the planner may use it
    max_context: 16384
    requests: { input_tokens: 1500, output_tokens: 300 }
    traffic: { peak: 150 req/s, shape: diurnal, growth: 3%/month }
    latency: { ttft: 1s, tpot: 50ms }

  # Completion in the editor: a small model, short replies, and no patience.
  - name: code-completion
    model: qwen2.5-7b
    precision: [fp8, bf16]
    max_context: 8192
    requests: { input_tokens: 2000, output_tokens: 50 }
    traffic: { peak: 300 req/s, shape: business-hours }
    latency: { ttft: 400ms, tpot: 30ms }

  # Summaries of long documents, which arrive around the clock.
  - name: summaries
    model: qwen3-32b
    precision: [fp8, bf16]
    kv_precision: fp8
    max_context: 32768
    requests: { input_tokens: 8000, output_tokens: 500 }
    traffic: { peak: 20 req/s, shape: flat }
    latency: { ttft: 5s, tpot: 80ms }

constraints:
  max_vendor_share: 70%         # of the work served, in every hour
