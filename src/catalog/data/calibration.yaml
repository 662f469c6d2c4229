# Written by `fleetmix calibrate`.
# A constant is its base times the factors whose conditions hold. For a share of peak, the
# factors scale the time lost, 1 / share - 1.
format: 1
corrections: []
constants:
  weight_read:
    base: 0.8308
    amd: 1.646
  expert_read:
    base: 0.8573
    amd: 1.481
    unpacked: 1.718
  kv_read:
    base: 0.8252
    ampere: 0.9921
    hopper: 0.9633
    blackwell: 1.261
    cdna3: 1.085
    cdna4: 1.079
    gddr: 0.7974
    gddr6: 1.276
    gddr7: 0.6251
  matrix:
    base: 0.5618
    amd: 1.912
    ampere: 0.7555
    hopper: 0.8564
    blackwell: 1.276
    cdna3: 1.377
    cdna4: 1.099
    gddr: 1.212
    gddr6: 1.426
    gddr7: 0.8499
    trtllm: 0.6507
    power: 0.727
  fp4:
    base: 0.8228
  prefill_attention:
    base: 0.5902
  decode_attention:
    base: 0.6943
  link:
    base: 0.6834
    ampere: 0.9702
    hopper: 0.7494
    blackwell: 0.8502
    cdna3: 0.8352
    cdna4: 0.9412
    gddr: 1.63
  network:
    base: 0.5551
  acceptance:
    base: 0.6871
  launch:
    amd: 1.24
    ampere: 0.9984
    hopper: 1.156
    blackwell: 0.8775
    cdna3: 1.13
    cdna4: 0.9341
    gddr: 0.9844
    vllm: 1.177
    sglang: 0.9502
    trtllm: 0.9503
    atom: 0.9904
    fp4_experts: 0.7343
    power: 0.6245
  layer_us:
    base: 34.99
  expert_layer_us:
    base: 22.47
    age: 3.107
  latent_layer_us:
    base: 25.2
    amd: 2.323
    age: 5.887
  indexer_layer_us:
    base: 58.08
  recurrent_layer_us:
    base: 33.88
  quantise_layer_us:
    base: 19.87
  step_us:
    base: 157.9
  sequence_us:
    base: 6.162
    vllm: 1.807
    sglang: 0.8742
    trtllm: 0.5775
    atom: 0.9209
  eager_layer_us:
    base: 124.9
  eager_extra_us:
    base: 535.5
    vllm: 0.6637
    sglang: 1.615
    trtllm: 1.748
    atom: 0.6575
  link_latency_us:
    base: 2.534
  pcie_latency_us:
    base: 8.124
  network_latency_us:
    base: 66.06
  request_us:
    base: 21470.0
    amd: 2.407
  tokenise_us:
    base: 3.782
  elementwise_bytes:
    base: 25.72
  routing_bytes:
    base: 4.057
  paging_bytes:
    base: 51.38
  dense_knee:
    base: 0.7292
  expert_knee:
    base: 1.071
    power: 0.3764
  link_knee:
    base: 2.512
  narrow_expert:
    base: 90.62
  block_scaling:
    base: 1.178
  unpacking:
    base: 2.074
  evenness:
    base: 0.2275
    shared_expert: 2.356
  imbalance:
    base: 13.16
  decode_imbalance:
    base: 0.2912
  wide_imbalance:
    base: 0.1553
  pipeline_bubble:
    base: 0.3516
  own_prefill:
    base: 0.7723
  restart_us:
    base: 49430.0
  opening_burst:
    base: 0.05727
  convoy:
    base: 0.1641
    vllm: 0.8241
    sglang: 1.944
    trtllm: 0.9075
    atom: 0.8317
  clumping:
    base: 8.579
  rank_clumping:
    base: 4.131
  run_tokens:
    base: 7330000.0
errors:
- family: ampere
  kind: dense
  gpus:
  - a100-80gb
  error:
    rows: 25
    median: 0.024
    p90: 0.1043
- family: ampere
  kind: mixture-of-experts
  gpus:
  - a100-80gb
  error:
    rows: 10
    median: 0.043
    p90: 0.107
- family: hopper
  kind: dense
  gpus:
  - h100-sxm
  - h200-sxm
  error:
    rows: 285
    median: 0.0653
    p90: 0.1869
- family: hopper
  kind: mixture-of-experts
  gpus:
  - h100-sxm
  - h200-sxm
  error:
    rows: 236
    median: 0.07289
    p90: 0.2169
- family: hopper
  kind: latent-attention
  gpus:
  - h200-sxm
  error:
    rows: 82
    median: 0.07723
    p90: 0.1447
- family: hopper
  kind: hybrid
  gpus:
  - h200-sxm
  error:
    rows: 15
    median: 0.1749
    p90: 0.304
- family: blackwell
  kind: dense
  gpus:
  - b200
  - gb200
  error:
    rows: 64
    median: 0.04605
    p90: 0.08049
- family: blackwell
  kind: mixture-of-experts
  gpus:
  - b200
  - b300
  - gb200
  error:
    rows: 259
    median: 0.0487
    p90: 0.1628
- family: blackwell
  kind: latent-attention
  gpus:
  - b200
  - b300
  - gb200
  error:
    rows: 149
    median: 0.07777
    p90: 0.2145
- family: blackwell
  kind: hybrid
  gpus:
  - b200
  - b300
  error:
    rows: 43
    median: 0.08082
    p90: 0.3262
- family: cdna3
  kind: dense
  gpus:
  - mi300x
  error:
    rows: 68
    median: 0.06881
    p90: 0.1874
- family: cdna3
  kind: mixture-of-experts
  gpus:
  - mi325x
  error:
    rows: 60
    median: 0.07445
    p90: 0.1395
- family: cdna3
  kind: latent-attention
  gpus:
  - mi300x
  error:
    rows: 30
    median: 0.1104
    p90: 0.556
- family: cdna4
  kind: dense
  gpus:
  - mi355x
  error:
    rows: 35
    median: 0.07368
    p90: 0.229
- family: cdna4
  kind: mixture-of-experts
  gpus:
  - mi355x
  error:
    rows: 63
    median: 0.04244
    p90: 0.158
- family: cdna4
  kind: latent-attention
  gpus:
  - mi355x
  error:
    rows: 63
    median: 0.1191
    p90: 0.2737
- family: gddr
  kind: dense
  gpus:
  - l40s
  - rtx-pro-6000
  error:
    rows: 21
    median: 0.07073
    p90: 0.3222
- family: gddr
  kind: mixture-of-experts
  gpus:
  - l40s
  - rtx-4090
  - rtx-5090
  - rtx-pro-6000
  error:
    rows: 92
    median: 0.06844
    p90: 0.1982
layout_errors:
  pipeline:
    rows: 49
    median: 0.111
    p90: 0.2336
  wide:
    rows: 66
    median: 0.26
    p90: 0.9993
