# Written by `fleetmix calibrate`.
# A constant is its base times the factors whose conditions hold. For a share of peak, the
# factors scale the time lost, 1 / share - 1.
format: 1
corrections: []
constants:
  weight_read:
    base: 0.8304
    amd: 1.644
  expert_read:
    base: 0.8575
    amd: 1.468
    unpacked: 1.722
  kv_read:
    base: 0.8244
    ampere: 0.9914
    hopper: 0.9498
    blackwell: 1.296
    cdna3: 1.086
    cdna4: 1.069
    gddr: 0.7965
    gddr6: 1.276
    gddr7: 0.624
  matrix:
    base: 0.5631
    amd: 1.924
    ampere: 0.755
    hopper: 0.8643
    blackwell: 1.257
    cdna3: 1.368
    cdna4: 1.111
    gddr: 1.208
    gddr6: 1.426
    gddr7: 0.8472
    trtllm: 0.6532
    power: 0.7294
  fp4:
    base: 0.8204
  prefill_attention:
    base: 0.5891
  decode_attention:
    base: 0.6953
  link:
    base: 0.6825
    ampere: 0.9699
    hopper: 0.7554
    blackwell: 0.8493
    cdna3: 0.8323
    cdna4: 0.9448
    gddr: 1.623
  network:
    base: 0.5549
  acceptance:
    base: 0.6914
  launch:
    amd: 1.239
    ampere: 0.9984
    hopper: 1.154
    blackwell: 0.8792
    cdna3: 1.131
    cdna4: 0.9329
    gddr: 0.9857
    vllm: 1.177
    sglang: 0.9515
    trtllm: 0.9499
    atom: 0.9902
    fp4_experts: 0.7351
    power: 0.6228
  layer_us:
    base: 34.88
  expert_layer_us:
    base: 22.5
    age: 3.119
  latent_layer_us:
    base: 25.22
    amd: 2.322
    age: 5.884
  indexer_layer_us:
    base: 58.14
  recurrent_layer_us:
    base: 34.91
  quantise_layer_us:
    base: 19.86
  step_us:
    base: 157.4
  sequence_us:
    base: 6.283
    vllm: 1.814
    sglang: 0.8928
    trtllm: 0.5728
    atom: 0.9117
  eager_layer_us:
    base: 119.1
  eager_extra_us:
    base: 509.8
    vllm: 0.6255
    sglang: 1.601
    trtllm: 1.797
    atom: 0.6722
  link_latency_us:
    base: 2.524
  pcie_latency_us:
    base: 8.126
  network_latency_us:
    base: 66.04
  request_us:
    base: 21400.0
    amd: 2.618
  tokenise_us:
    base: 3.392
  elementwise_bytes:
    base: 25.79
  routing_bytes:
    base: 4.042
  paging_bytes:
    base: 50.32
  dense_knee:
    base: 0.7208
  expert_knee:
    base: 1.061
    power: 0.3785
  link_knee:
    base: 2.537
  narrow_expert:
    base: 90.19
  block_scaling:
    base: 1.174
  unpacking:
    base: 2.078
  evenness:
    base: 0.23
    shared_expert: 2.406
  imbalance:
    base: 13.2
  decode_imbalance:
    base: 0.2893
  wide_imbalance:
    base: 0.1545
  pipeline_bubble:
    base: 0.3501
  own_prefill:
    base: 0.7502
  restart_us:
    base: 55780.0
  opening_burst:
    base: 0.05475
  convoy:
    base: 0.1727
    ampere: 1.0
    hopper: 0.9072
    blackwell: 1.268
    cdna3: 1.052
    cdna4: 0.8315
    gddr: 1.044
    vllm: 0.8198
    sglang: 1.95
    trtllm: 0.8801
    atom: 0.8667
  clumping:
    base: 8.001
  rank_clumping:
    base: 4.343
  run_tokens:
    base: 7385000.0
errors:
- family: ampere
  kind: dense
  gpus:
  - a100-80gb
  error:
    rows: 25
    median: 0.02427
    p90: 0.1043
- family: ampere
  kind: mixture-of-experts
  gpus:
  - a100-80gb
  error:
    rows: 10
    median: 0.04346
    p90: 0.1078
- family: hopper
  kind: dense
  gpus:
  - h100-sxm
  - h200-sxm
  error:
    rows: 285
    median: 0.06728
    p90: 0.1878
- family: hopper
  kind: mixture-of-experts
  gpus:
  - h100-sxm
  - h200-sxm
  error:
    rows: 236
    median: 0.07334
    p90: 0.2151
- family: hopper
  kind: latent-attention
  gpus:
  - h200-sxm
  error:
    rows: 82
    median: 0.07657
    p90: 0.1458
- family: hopper
  kind: hybrid
  gpus:
  - h200-sxm
  error:
    rows: 15
    median: 0.1702
    p90: 0.3053
- family: blackwell
  kind: dense
  gpus:
  - b200
  - gb200
  error:
    rows: 64
    median: 0.04494
    p90: 0.08063
- family: blackwell
  kind: mixture-of-experts
  gpus:
  - b200
  - b300
  - gb200
  error:
    rows: 259
    median: 0.04775
    p90: 0.1633
- family: blackwell
  kind: latent-attention
  gpus:
  - b200
  - b300
  - gb200
  error:
    rows: 149
    median: 0.07457
    p90: 0.213
- family: blackwell
  kind: hybrid
  gpus:
  - b200
  - b300
  error:
    rows: 43
    median: 0.08473
    p90: 0.325
- family: cdna3
  kind: dense
  gpus:
  - mi300x
  error:
    rows: 68
    median: 0.06838
    p90: 0.1862
- family: cdna3
  kind: mixture-of-experts
  gpus:
  - mi325x
  error:
    rows: 60
    median: 0.07504
    p90: 0.1395
- family: cdna3
  kind: latent-attention
  gpus:
  - mi300x
  error:
    rows: 30
    median: 0.1091
    p90: 0.5542
- family: cdna4
  kind: dense
  gpus:
  - mi355x
  error:
    rows: 35
    median: 0.0742
    p90: 0.2288
- family: cdna4
  kind: mixture-of-experts
  gpus:
  - mi355x
  error:
    rows: 63
    median: 0.04301
    p90: 0.1579
- family: cdna4
  kind: latent-attention
  gpus:
  - mi355x
  error:
    rows: 63
    median: 0.1193
    p90: 0.273
- family: gddr
  kind: dense
  gpus:
  - l40s
  - rtx-pro-6000
  error:
    rows: 21
    median: 0.07017
    p90: 0.3219
- family: gddr
  kind: mixture-of-experts
  gpus:
  - l40s
  - rtx-4090
  - rtx-5090
  - rtx-pro-6000
  error:
    rows: 92
    median: 0.06834
    p90: 0.1981
layout_errors:
  pipeline:
    rows: 49
    median: 0.1113
    p90: 0.233
  wide:
    rows: 66
    median: 0.2593
    p90: 0.9984
