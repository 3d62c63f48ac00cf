//! Layers in a row against the same layers one by one.

use super::*;

/// Layers in which each algorithm reads a pending result, with maps of several bands.
fn chain_cases() -> Vec<(Case, Norm<'static>, Activation)> {
    let (relu, leaky) = (Activation::Relu { slope: 0.0 }, Activation::Relu { slope: 0.2 });
    let layers = [
        (Kind::Dense, 16, [3, 1], Norm::Batch, relu),
        (Kind::Depthwise, 16, [3, 1], Norm::Instance, relu),
        (Kind::Dense, 40, [1, 1], Norm::Batch, Activation::None),
        (Kind::Depthwise, 40, [3, 2], Norm::Batch, leaky),
        (Kind::Depthwise, 40, [3, 1], Norm::Instance, Activation::Tanh),
        (Kind::Dense, 32, [3, 1], Norm::Instance, relu),
        (Kind::Dense, 32, [3, 1], Norm::None, leaky),
        (Kind::Transposed, 5, [3, 2], Norm::Batch, relu),
    ];
    let (mut rng, mut shape) = (ChaCha8Rng::seed_from_u64(1), [3, 71, 59, 3]);
    let case = |(kind, outputs, [kernel, stride], norm, activation): (_, _, [usize; 2], _, _)| {
        let conv = Conv { kind, inputs: shape[3], outputs, kernel, stride, pad: kernel / 2, padding: Padding::Zero };
        let case = Case::new(conv, shape, &mut rng);
        shape = conv.output_shape(shape);
        (case, norm, activation)
    };
    layers.map(case).into()
}

/// The output with a doubled addend, and the gradients of the input and of every parameter, from chains this long.
fn by_chains(cases: &[(Case, Norm, Activation)], isa: Isa, length: usize) -> [Vec<f32>; 3] {
    let filters: Vec<_> = cases.iter().map(|(case, ..)| Filter::new(case.conv, isa, false)).collect();
    let layers: Vec<_> = cases
        .iter()
        .zip(&filters)
        .map(|(&(ref case, norm, activation), filter)| Layer {
            filter,
            weights: &case.weights,
            norm,
            scale: None,
            bias: None,
            activation,
        })
        .collect();
    let (first, last) = (&cases[0].0, &cases[cases.len() - 1].0);
    let [pictures, rows, columns, channels] = last.conv.output_shape(last.shape);
    let addend = Maps::new(&last.gradient[..last.gradient.len() / 4], [pictures, rows / 2, columns / 2, channels]);
    let (mut maps, mut done) = (vec![first.x.clone()], Vec::new());
    for (index, chain) in layers.chunks(length).enumerate() {
        let x = Maps::new(&maps[index], cases[index * length].0.shape);
        let (y, stages) = Chain(chain).forward(x, ((index + 1) * length >= layers.len()).then_some(addend), true);
        maps.push(y);
        done.push((chain, stages));
    }
    let (mut gradient, mut of_parameters) = (last.gradient.clone(), Vec::new());
    for (index, (chain, stages)) in done.into_iter().enumerate().rev() {
        let (x, weights) = (Maps::new(&maps[index], cases[index * length].0.shape), &vec![true; chain.len()]);
        let found = Chain(chain).backward(x, &maps[index + 1], stages, &gradient, Wanted { input: true, weights });
        of_parameters.extend(found.layers.into_iter().rev().flatten().flatten().flatten());
        gradient = found.input.unwrap();
    }
    [maps.pop().unwrap(), gradient, of_parameters]
}

#[test]
fn a_chain_gives_what_its_layers_give_one_by_one() {
    let cases = chain_cases();
    let [plain, ..] = by_chains(&cases, Isa::Scalar, 1);
    for &isa in instruction_sets() {
        // Another instruction set could round a value to the other side of a ReLU, so its gradients are no measure.
        let [_, of_input, of_parameters] = by_chains(&cases, isa, 1);
        let wanted = [plain.clone(), of_input, of_parameters];
        cases[0].0.assert_close(by_chains(&cases, isa, cases.len()), &wanted, [1e-4; 3], isa);
    }
}

#[test]
fn a_chain_does_not_depend_on_what_scratch_held() {
    let cases = chain_cases();
    for &isa in instruction_sets() {
        memory::assert_ignores_stale_values(isa.name(), || by_chains(&cases, isa, cases.len()));
    }
}

#[test]
fn undoubling_is_the_adjoint_of_doubling() {
    let conv = Conv { kind: Kind::Dense, inputs: 1, outputs: 1, kernel: 1, stride: 1, pad: 0, padding: Padding::Zero };
    let (mut rng, dot) =
        (ChaCha8Rng::seed_from_u64(2), |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>());
    for (&isa, outputs) in instruction_sets().iter().flat_map(|isa| [3, 8, 48].map(|outputs| (isa, outputs))) {
        let ([rows, columns], conv) = ([(); 2].map(|()| rng.random_range(1..9)), Conv { outputs, ..conv });
        let [small, large] = [1, 2].map(|by| Case::new(conv, [2, by * rows, by * columns, 1], &mut rng));
        let (filter, weights) = (&Filter::new(conv, isa, false), &vec![0.0; outputs]);
        let layer =
            [Layer { filter, weights, norm: Norm::None, scale: None, bias: None, activation: Activation::None }];
        let [addend, gradient] = [&small, &large].map(|case| Maps::new(&case.gradient, conv.output_shape(case.shape)));
        let (doubled, _) = Chain(&layer).forward(Maps::new(&large.x, large.shape), Some(addend), false);
        let undoubled = Chain(&layer).undoubled(gradient);
        assert!((dot(&doubled, &large.gradient) - dot(&small.gradient, &undoubled)).abs() < 1e-3, "{}", isa.name());
    }
}

#[test]
fn a_chain_does_not_depend_on_the_number_of_threads() {
    let pools = [1, 2, 5].map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
    let cases = chain_cases();
    let [one, two, five] = pools.each_ref().map(|pool| pool.install(|| by_chains(&cases, Isa::best(), cases.len())));
    assert!(one == two && one == five);
}

#[test]
fn a_flat_picture_stays_flat_through_instance_norms() {
    let mut rng = ChaCha8Rng::seed_from_u64(3);
    let cases =
        [(3, 7, Padding::Reflect), (16, 3, Padding::Zero), (16, 3, Padding::Zero)].map(|(inputs, kernel, padding)| {
            let conv = Conv { kind: Kind::Dense, inputs, outputs: 16, kernel, stride: 1, pad: kernel / 2, padding };
            Case::new(conv, [1, 9, 9, inputs], &mut rng)
        });
    for &isa in instruction_sets() {
        let filters = cases.each_ref().map(|case| Filter::new(case.conv, isa, false));
        let layers = [0, 1, 2].map(|at| {
            let (filter, weights) = (&filters[at], &cases[at].weights);
            Layer { filter, weights, norm: Norm::Instance, scale: None, bias: None, activation: Activation::None }
        });
        let (y, _) = Chain(&layers).forward(Maps::new(&[0.37; 9 * 9 * 3], cases[0].shape), None, false);
        assert!(y.iter().all(|&value| value == 0.0), "{}", isa.name());
    }
}
