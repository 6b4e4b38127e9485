//! Puts things in order, each after those that it needs.

/// The indices of `inputs` in their own order, except that each is preceded by its inputs. It needs no recursion,
/// however long the chain. If there is a cycle, the error holds it: each is an input of the one before.
pub(crate) fn after_inputs(inputs: &[Vec<usize>]) -> Result<Vec<usize>, Vec<usize>> {
    let (mut order, mut is_done, mut next_input) =
        (Vec::new(), vec![false; inputs.len()], vec![0; inputs.len()]);
    for start in 0..inputs.len() {
        let mut path = if is_done[start] { Vec::new() } else { vec![start] };
        while let Some(&at) = path.last() {
            let input = inputs[at].get(next_input[at]).copied();
            next_input[at] += 1;
            match input {
                Some(input) if is_done[input] => {}
                Some(input) if next_input[input] == 0 => path.push(input),
                Some(input) => {
                    return Err(path.into_iter().skip_while(|&earlier| earlier != input).collect());
                }
                None => {
                    is_done[at] = true;
                    order.extend(path.pop());
                }
            }
        }
    }
    Ok(order)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_input_is_pulled_forward_and_a_cycle_is_returned() {
        assert_eq!(after_inputs(&[vec![], vec![3], vec![], vec![0]]), Ok(vec![0, 3, 1, 2]));
        assert_eq!(after_inputs(&[vec![1], vec![2], vec![1]]), Err(vec![1, 2]));
        assert_eq!(after_inputs(&[vec![0]]), Err(vec![0]));
    }
}
