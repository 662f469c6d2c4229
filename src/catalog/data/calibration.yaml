# Written by `fleetmix calibrate`.
# A constant is its base times the factors whose conditions hold. For a share of peak, the
# factors scale the time lost, 1 / share - 1.
format: 1
corrections: []
constants:
  weight_read:
    base: 0.8282
    amd: 1.623
  expert_read:
    base: 0.8695
    amd: 1.539
  kv_read:
    base: 0.8388
    ampere: 0.996
    hopper: 0.9937
    blackwell: 1.337
    cdna3: 1.08
    cdna4: 1.071
    gddr: 0.6901
  matrix:
    base: 0.5822
    amd: 1.942
    ampere: 0.7745
    hopper: 0.8444
    blackwell: 1.189
    cdna3: 1.41
    cdna4: 1.085
    gddr: 1.171
    trtllm: 0.6742
    power: 0.6748
  fp4:
    base: 0.8356
  prefill_attention:
    base: 0.5912
  decode_attention:
    base: 0.6951
  link:
    base: 0.6844
    ampere: 0.9619
    hopper: 0.7164
    blackwell: 0.8509
    cdna3: 0.8198
    cdna4: 0.9509
    gddr: 1.728
  network:
    base: 0.5551
  acceptance:
    base: 0.6851
  launch:
    amd: 1.234
    ampere: 0.9966
    hopper: 1.153
    blackwell: 0.8784
    cdna3: 1.132
    cdna4: 0.9314
    gddr: 0.993
    vllm: 1.187
    sglang: 0.9485
    trtllm: 0.9477
    atom: 0.9902
    fp4_experts: 0.7267
    power: 0.6355
  layer_us:
    base: 34.61
  expert_layer_us:
    base: 23.53
    age: 3.085
  latent_layer_us:
    base: 26.11
    amd: 2.322
    age: 5.659
  indexer_layer_us:
    base: 57.8
  recurrent_layer_us:
    base: 35.06
  quantise_layer_us:
    base: 19.39
  step_us:
    base: 156.0
  sequence_us:
    base: 6.15
    vllm: 1.818
    sglang: 0.8792
    trtllm: 0.5821
    atom: 0.9022
  eager_layer_us:
    base: 134.3
  eager_extra_us:
    base: 500.3
    vllm: 0.6175
    sglang: 1.677
    trtllm: 1.761
    atom: 0.6588
  link_latency_us:
    base: 2.559
  network_latency_us:
    base: 65.49
  request_us:
    base: 22470.0
    amd: 2.187
  tokenise_us:
    base: 2.889
  elementwise_bytes:
    base: 30.9
  routing_bytes:
    base: 3.94
  paging_bytes:
    base: 50.38
  dense_knee:
    base: 0.9185
  expert_knee:
    base: 1.17
    power: 0.3878
  link_knee:
    base: 2.503
  narrow_expert:
    base: 81.64
  block_scaling:
    base: 1.111
  unpacking:
    base: 2.127
  evenness:
    base: 0.2408
    shared_expert: 2.376
  imbalance:
    base: 15.15
  decode_imbalance:
    base: 0.2302
  wide_imbalance:
    base: 0.1664
  pipeline_bubble:
    base: 0.3542
  opening_burst:
    base: 0.05956
  convoy:
    base: 0.1418
    vllm: 0.729
    sglang: 1.875
    trtllm: 1.028
    atom: 0.8405
  clumping:
    base: 8.253
  rank_clumping:
    base: 4.365
  run_tokens:
    base: 7249000.0
errors:
- family: ampere
  kind: dense
  gpus:
  - a100-80gb
  rows: 25
  median: 0.02824
  p90: 0.1089
- family: ampere
  kind: mixture-of-experts
  gpus:
  - a100-80gb
  rows: 10
  median: 0.0522
  p90: 0.1191
- family: hopper
  kind: dense
  gpus:
  - h100-sxm
  - h200-sxm
  rows: 285
  median: 0.06433
  p90: 0.1844
- family: hopper
  kind: mixture-of-experts
  gpus:
  - h100-sxm
  - h200-sxm
  rows: 318
  median: 0.07596
  p90: 0.1831
- family: hopper
  kind: hybrid
  gpus:
  - h200-sxm
  rows: 15
  median: 0.1742
  p90: 0.3025
- family: blackwell
  kind: dense
  gpus:
  - b200
  - gb200
  rows: 64
  median: 0.04156
  p90: 0.09404
- family: blackwell
  kind: mixture-of-experts
  gpus:
  - b200
  - b300
  - gb200
  rows: 408
  median: 0.05698
  p90: 0.1975
- family: blackwell
  kind: hybrid
  gpus:
  - b200
  - b300
  rows: 43
  median: 0.0821
  p90: 0.3315
- family: cdna3
  kind: dense
  gpus:
  - mi300x
  rows: 68
  median: 0.06869
  p90: 0.1672
- family: cdna3
  kind: mixture-of-experts
  gpus:
  - mi300x
  - mi325x
  rows: 90
  median: 0.07676
  p90: 0.2515
- family: cdna4
  kind: dense
  gpus:
  - mi355x
  rows: 35
  median: 0.07309
  p90: 0.2334
- family: cdna4
  kind: mixture-of-experts
  gpus:
  - mi355x
  rows: 126
  median: 0.07407
  p90: 0.2547
- family: gddr
  kind: dense
  gpus:
  - l40s
  - rtx-pro-6000
  rows: 21
  median: 0.1141
  p90: 0.332
- family: gddr
  kind: mixture-of-experts
  gpus:
  - l40s
  - rtx-4090
  - rtx-5090
  - rtx-pro-6000
  rows: 92
  median: 0.1018
  p90: 0.2039
