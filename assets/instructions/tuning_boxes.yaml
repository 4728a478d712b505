# Model-written and model-labelled wordings, for tuning.
format: 1
scenes:
  - compartments:
      small: [0.06, 0.06, 0.05]
      long: [0.07, 0.14, 0.05]
      wide: [0.1, 0.1, 0.05]
      large: [0.12, 0.13, 0.05]
      narrow: [0.055, 0.11, 0.05]
      corner: [0.08, 0.08, 0.05]
    objects:
      - {colour: red, shape: box, size: [0.04, 0.04, 0.08]}
      - {colour: blue, shape: cylinder, size: [0.05, 0.05, 0.09]}
      - {colour: green, shape: box, size: [0.035, 0.085, 0.07]}
      - {colour: yellow, shape: cylinder, size: [0.036, 0.036, 0.08]}
      - {colour: blue, shape: box, size: [0.048, 0.06, 0.075]}
    wordings:
      - {kind: plain, say: "put everything away", goal: [red box in cupboard, blue cylinder in cupboard, green box in cupboard, yellow cylinder in cupboard, blue box in cupboard]}
      - {kind: plain, say: "green box -> narrow", goal: [green box in narrow]}
      - {kind: plain, say: "The yellow cylinder belongs in the small compartment.", goal: [yellow cylinder in small]}
      - {kind: plain, say: "stow both cylinders", goal: [blue cylinder in cupboard, yellow cylinder in cupboard]}
      - {kind: plain, say: "I'm done with the blue things, they can go in the cupboard", goal: [blue cylinder in cupboard, blue box in cupboard]}
      - {kind: plain, say: "Put the red box in the corner and the blue box in the wide one.", goal: [red box in corner, blue box in wide]}
      - {kind: plain, say: "ok so we've got visitors in ten minutes and I need this table completely clear", goal: [red box in cupboard, blue cylinder in cupboard, green box in cupboard, yellow cylinder in cupboard, blue box in cupboard]}
      - {kind: plain, say: "boxes into the cupboard please", goal: [red box in cupboard, green box in cupboard, blue box in cupboard]}
      - {kind: plain, say: "grab the red one and find a spot for it in the cupboard", goal: [red box in cupboard]}
      - {kind: plain, say: "Use the large compartment for the blue cylinder.", goal: [blue cylinder in large]}
      - {kind: plain, say: "long slot: green box. small slot: red box.", goal: [green box in long, red box in small]}
      - {kind: plain, say: "pop the yellow can in the corner for me, cheers", goal: [yellow cylinder in corner]}
      - {kind: plain, say: "Start by putting the blue box in large, then put the rest away wherever they fit.", goal: [blue box in large, red box in cupboard, blue cylinder in cupboard, green box in cupboard, yellow cylinder in cupboard]}
      - {kind: plain, say: "um the green block, put that away", goal: [green box in cupboard]}
      - {kind: negation, say: "put away everything except the green box", goal: [red box in cupboard, blue cylinder in cupboard, yellow cylinder in cupboard, blue box in cupboard]}
      - {kind: negation, say: "Stow the red box, but not in the long compartment.", goal: [red box in cupboard, red box not in long]}
      - {kind: negation, say: "Leave the cylinders where they are and pack up the boxes.", goal: [red box in cupboard, green box in cupboard, blue box in cupboard]}
      - {kind: negation, say: "anything that isn't blue goes in the cupboard", goal: [red box in cupboard, green box in cupboard, yellow cylinder in cupboard]}
      - {kind: negation, say: "don't touch the blue box, just put the blue cylinder in wide", goal: [blue cylinder in wide]}
      - {kind: negation, say: "The yellow cylinder goes in the corner, not the small one.", goal: [yellow cylinder in corner, yellow cylinder not in small]}
      - {kind: negation, say: "Don't put the red box away.", goal: refuse}
      - {kind: typo, say: "put the gren box in the long compartmnet", goal: [green box in long]}
      - {kind: typo, say: "clear teh tabel", goal: [red box in cupboard, blue cylinder in cupboard, green box in cupboard, yellow cylinder in cupboard, blue box in cupboard]}
      - {kind: typo, say: "yelow cylinder into smal", goal: [yellow cylinder in small]}
      - {kind: typo, say: "stow the blue cilinder", goal: [blue cylinder in cupboard]}
      - {kind: typo, say: "put the redbox in the cupbaord", goal: [red box in cupboard]}
      - {kind: question, say: "Could you put the blue box in the large compartment?", goal: [blue box in large]}
      - {kind: question, say: "would you mind tidying all of this into the cupboard?", goal: [red box in cupboard, blue cylinder in cupboard, green box in cupboard, yellow cylinder in cupboard, blue box in cupboard]}
      - {kind: question, say: "can the red and yellow ones go in the cupboard now please?", goal: [red box in cupboard, yellow cylinder in cupboard]}
      - {kind: question, say: "Which compartment is the biggest?", goal: refuse}
      - {kind: question, say: "is the green box in the cupboard?", goal: refuse}
      - {kind: impossible, say: "glue the red box to the blue box", goal: refuse}
      - {kind: impossible, say: "put the purple box in wide", goal: refuse}
      - {kind: impossible, say: "Put the green box in the bottom drawer.", goal: refuse}
      - {kind: impossible, say: "put the blue one in the corner", goal: refuse}
      - {kind: impossible, say: "both cylinders in the large compartment", goal: refuse}
      - {kind: impossible, say: "good morning robot", goal: refuse}
      - {kind: impossible, say: "Paint the yellow cylinder black.", goal: refuse}
      - {kind: impossible, say: "put the red box in small and also keep it on the table", goal: refuse}
      - {kind: impossible, say: "tell me how many boxes there are", goal: refuse}
  - compartments:
      left: [0.09, 0.09, 0.05]
      middle: [0.09, 0.09, 0.05]
      right: [0.09, 0.09, 0.05]
      top: [0.08, 0.13, 0.05]
      square: [0.075, 0.075, 0.05]
      narrow: [0.056, 0.12, 0.05]
      large: [0.12, 0.12, 0.05]
    objects:
      - {colour: orange, shape: box, size: [0.045, 0.055, 0.08], place: left}
      - {colour: white, shape: cylinder, size: [0.05, 0.05, 0.085], place: middle}
      - {colour: black, shape: box, size: [0.036, 0.07, 0.07]}
      - {colour: purple, shape: cylinder, size: [0.044, 0.044, 0.09], place: square}
      - {colour: green, shape: cylinder, size: [0.038, 0.038, 0.075]}
    wordings:
      - {kind: plain, say: "empty the cupboard", goal: [orange box on table, white cylinder on table, purple cylinder on table]}
      - {kind: plain, say: "Take the orange box out.", goal: [orange box on table]}
      - {kind: plain, say: "I need the white cylinder back on the table", goal: [white cylinder on table]}
      - {kind: plain, say: "move the purple cylinder over to the right compartment", goal: [purple cylinder in right]}
      - {kind: plain, say: "black box in narrow", goal: [black box in narrow]}
      - {kind: plain, say: "Get the white cylinder out and put the green one in its place.", goal: [white cylinder on table, green cylinder in middle]}
      - {kind: plain, say: "whatever's in the left compartment, take it out", goal: [orange box on table]}
      - {kind: plain, say: "finish the job, the two things still on the table go in the cupboard too", goal: [black box in cupboard, green cylinder in cupboard]}
      - {kind: plain, say: "unload the white and purple cylinders", goal: [white cylinder on table, purple cylinder on table]}
      - {kind: plain, say: "Swap the orange box and the white cylinder.", goal: [orange box in middle, white cylinder in left]}
      - {kind: plain, say: "Hi! When you have a sec, the green cylinder needs to go in the top compartment. Thanks :)", goal: [green cylinder in top]}
      - {kind: plain, say: "purple out, black in", goal: [purple cylinder on table, black box in cupboard]}
      - {kind: plain, say: "Clear out the square compartment.", goal: [purple cylinder on table]}
      - {kind: plain, say: "transfer the orange box from left to large", goal: [orange box in large]}
      - {kind: negation, say: "Take everything out apart from the purple cylinder.", goal: [orange box on table, white cylinder on table]}
      - {kind: negation, say: "green cylinder in the cupboard, anywhere but the top", goal: [green cylinder in cupboard, green cylinder not in top]}
      - {kind: negation, say: "leave the orange box in there, I only want the white cylinder out", goal: [white cylinder on table]}
      - {kind: negation, say: "Put the black box away and don't move anything else.", goal: [black box in cupboard]}
      - {kind: negation, say: "the purple cylinder shouldn't be in the cupboard, put it on the table", goal: [purple cylinder on table]}
      - {kind: negation, say: "Stow the black box. Avoid the large and right compartments.", goal: [black box in cupboard, black box not in large, black box not in right]}
      - {kind: negation, say: "never take the white cylinder out", goal: refuse}
      - {kind: typo, say: "tkae out the purple cylinder", goal: [purple cylinder on table]}
      - {kind: typo, say: "put the balck box in the right compartment", goal: [black box in right]}
      - {kind: typo, say: "ornage box back on the tabke", goal: [orange box on table]}
      - {kind: typo, say: "emtpy the midle compartment", goal: [white cylinder on table]}
      - {kind: typo, say: "move green cylnder to larg", goal: [green cylinder in large]}
      - {kind: question, say: "Can you get the purple one out of the cupboard for me?", goal: [purple cylinder on table]}
      - {kind: question, say: "any chance you could shift the white cylinder to the top slot?", goal: [white cylinder in top]}
      - {kind: question, say: "Will you please take both the orange box and the purple cylinder out?", goal: [orange box on table, purple cylinder on table]}
      - {kind: question, say: "what's in the middle compartment?", goal: refuse}
      - {kind: question, say: "Did you already put the orange box away?", goal: refuse}
      - {kind: impossible, say: "take the cylinder out", goal: refuse}
      - {kind: impossible, say: "Throw the black box in the bin.", goal: refuse}
      - {kind: impossible, say: "get the red box out of the cupboard", goal: refuse}
      - {kind: impossible, say: "close the cupboard door", goal: refuse}
      - {kind: impossible, say: "put the black box and the green cylinder together in right", goal: refuse}
      - {kind: impossible, say: "thanks, that looks much better", goal: refuse}
      - {kind: impossible, say: "move the orange box to the round compartment", goal: refuse}
      - {kind: impossible, say: "Pour the white cylinder into the green one.", goal: refuse}
      - {kind: impossible, say: "empty the cupboard completely but keep the orange box inside it", goal: refuse}
  - compartments:
      small: [0.062, 0.062, 0.05]
      square: [0.085, 0.085, 0.05]
      long: [0.072, 0.15, 0.05]
      wide: [0.11, 0.1, 0.05]
      left: [0.08, 0.09, 0.05]
      corner: [0.078, 0.078, 0.05]
    objects:
      - {name: mug, colour: white, shape: cylinder, size: [0.055, 0.055, 0.07]}
      - {name: sponge, colour: yellow, shape: box, size: [0.04, 0.075, 0.06]}
      - {colour: red, shape: cylinder, size: [0.042, 0.042, 0.095]}
      - {colour: brown, shape: box, size: [0.05, 0.06, 0.08]}
      - {colour: grey, shape: box, size: [0.04, 0.04, 0.07]}
    wordings:
      - {kind: plain, say: "put the mug away", goal: [mug in cupboard]}
      - {kind: plain, say: "Sponge in the long compartment.", goal: [sponge in long]}
      - {kind: plain, say: "I'd like the mug in square and the sponge in wide", goal: [mug in square, sponge in wide]}
      - {kind: plain, say: "tidy up", goal: [mug in cupboard, sponge in cupboard, red cylinder in cupboard, brown box in cupboard, grey box in cupboard]}
      - {kind: plain, say: "The gray box can live in the small one from now on.", goal: [grey box in small]}
      - {kind: plain, say: "Just finished the washing up, so the sponge and the mug can both go in the cupboard.", goal: [sponge in cupboard, mug in cupboard]}
      - {kind: plain, say: "store the red cylinder", goal: [red cylinder in cupboard]}
      - {kind: plain, say: "into the left compartment with the brown box", goal: [brown box in left]}
      - {kind: plain, say: "Pick up the white mug and place it in the corner compartment.", goal: [mug in corner]}
      - {kind: plain, say: "the brown and grey boxes need putting away", goal: [brown box in cupboard, grey box in cupboard]}
      - {kind: plain, say: "red cylinder small, brown box wide, mug left", goal: [red cylinder in small, brown box in wide, mug in left]}
      - {kind: plain, say: "All five items into the cupboard, one per compartment.", goal: [mug in cupboard, sponge in cupboard, red cylinder in cupboard, brown box in cupboard, grey box in cupboard]}
      - {kind: plain, say: "put the yellow thing in the cupboard", goal: [sponge in cupboard]}
      - {kind: plain, say: "stick the grey box in square, oh and put the sponge away too", goal: [grey box in square, sponge in cupboard]}
      - {kind: negation, say: "I'm still using the mug so leave it, but put the rest away", goal: [sponge in cupboard, red cylinder in cupboard, brown box in cupboard, grey box in cupboard]}
      - {kind: negation, say: "Put the sponge somewhere in the cupboard other than wide.", goal: [sponge in cupboard, sponge not in wide]}
      - {kind: negation, say: "everything but the sponge and the red cylinder goes in", goal: [mug in cupboard, brown box in cupboard, grey box in cupboard]}
      - {kind: negation, say: "not the grey box, the brown one: put it in long", goal: [brown box in long]}
      - {kind: negation, say: "Put the mug in the cupboard, just don't use the corner.", goal: [mug in cupboard, mug not in corner]}
      - {kind: negation, say: "Without moving the sponge, put the red cylinder in left.", goal: [red cylinder in left]}
      - {kind: negation, say: "please don't touch my mug", goal: refuse}
      - {kind: typo, say: "put the spnge in long", goal: [sponge in long]}
      - {kind: typo, say: "mug in the sqaure compartment pls", goal: [mug in square]}
      - {kind: typo, say: "put evrything in the cuboard", goal: [mug in cupboard, sponge in cupboard, red cylinder in cupboard, brown box in cupboard, grey box in cupboard]}
      - {kind: typo, say: "borwn box goes in teh corner", goal: [brown box in corner]}
      - {kind: typo, say: "pit the red cylinder away", goal: [red cylinder in cupboard]}
      - {kind: question, say: "Could the mug go in the wide compartment, please?", goal: [mug in wide]}
      - {kind: question, say: "do you think you could put the sponge away for me?", goal: [sponge in cupboard]}
      - {kind: question, say: "How about putting the grey box in the corner?", goal: [grey box in corner]}
      - {kind: question, say: "where did I leave my mug?", goal: refuse}
      - {kind: question, say: "Would the brown box fit in the small compartment?", goal: refuse}
      - {kind: impossible, say: "wash the mug", goal: refuse}
      - {kind: impossible, say: "Wipe the table with the sponge.", goal: refuse}
      - {kind: impossible, say: "put the spoon in the long compartment", goal: refuse}
      - {kind: impossible, say: "put it over there", goal: refuse}
      - {kind: impossible, say: "put the sponge inside the mug", goal: refuse}
      - {kind: impossible, say: "The mug goes in the dishwasher.", goal: refuse}
      - {kind: impossible, say: "tell me a joke", goal: refuse}
      - {kind: impossible, say: "square is for the mug and the grey box, put them both in it", goal: refuse}
      - {kind: impossible, say: "turn the red cylinder upside down", goal: refuse}
  - compartments:
      top: [0.085, 0.1, 0.05]
      bottom: [0.085, 0.1, 0.05]
      left: [0.08, 0.08, 0.05]
      right: [0.08, 0.08, 0.05]
      middle: [0.095, 0.095, 0.05]
      small: [0.06, 0.06, 0.05]
      long: [0.07, 0.15, 0.05]
      wide: [0.12, 0.1, 0.05]
    objects:
      - {colour: pink, shape: box, size: [0.04, 0.04, 0.075]}
      - {colour: pink, shape: cylinder, size: [0.048, 0.048, 0.085]}
      - {colour: cyan, shape: box, size: [0.045, 0.07, 0.07]}
      - {colour: cyan, shape: cylinder, size: [0.04, 0.04, 0.09]}
      - {colour: black, shape: cylinder, size: [0.052, 0.052, 0.08]}
      - {colour: orange, shape: box, size: [0.042, 0.078, 0.065]}
    wordings:
      - {kind: plain, say: "Pink things in the cupboard.", goal: [pink box in cupboard, pink cylinder in cupboard]}
      - {kind: plain, say: "put all three cylinders away", goal: [pink cylinder in cupboard, cyan cylinder in cupboard, black cylinder in cupboard]}
      - {kind: plain, say: "cyan box top, cyan cylinder bottom", goal: [cyan box in top, cyan cylinder in bottom]}
      - {kind: plain, say: "Please place the orange box into the compartment called long.", goal: [orange box in long]}
      - {kind: plain, say: "load the cupboard with the whole lot", goal: [pink box in cupboard, pink cylinder in cupboard, cyan box in cupboard, cyan cylinder in cupboard, black cylinder in cupboard, orange box in cupboard]}
      - {kind: plain, say: "the black one goes in the middle", goal: [black cylinder in middle]}
      - {kind: plain, say: "I want the pink cube in small", goal: [pink box in small]}
      - {kind: plain, say: "Pack away every box you can see.", goal: [pink box in cupboard, cyan box in cupboard, orange box in cupboard]}
      - {kind: plain, say: "alright, pink cylinder in the left slot, and after that the black cylinder in right", goal: [pink cylinder in left, black cylinder in right]}
      - {kind: plain, say: "get the cyan stuff off the table and into the cupboard", goal: [cyan box in cupboard, cyan cylinder in cupboard]}
      - {kind: plain, say: "The wide compartment should end up holding the cyan box.", goal: [cyan box in wide]}
      - {kind: plain, say: "put the orange box in top, actually make that bottom", goal: [orange box in bottom]}
      - {kind: plain, say: "stash the round ones", goal: [pink cylinder in cupboard, cyan cylinder in cupboard, black cylinder in cupboard]}
      - {kind: plain, say: "Put away the boxes, and the black cylinder as well.", goal: [pink box in cupboard, cyan box in cupboard, orange box in cupboard, black cylinder in cupboard]}
      - {kind: negation, say: "Stow all the cylinders except the pink one.", goal: [cyan cylinder in cupboard, black cylinder in cupboard]}
      - {kind: negation, say: "keep the pink ones out, everything else goes in", goal: [cyan box in cupboard, cyan cylinder in cupboard, black cylinder in cupboard, orange box in cupboard]}
      - {kind: negation, say: "put the orange box away, neither in top nor in bottom", goal: [orange box in cupboard, orange box not in top, orange box not in bottom]}
      - {kind: negation, say: "Put the boxes in the cupboard but none of them in the middle compartment.", goal: [pink box in cupboard, cyan box in cupboard, orange box in cupboard, pink box not in middle, cyan box not in middle, orange box not in middle]}
      - {kind: negation, say: "skip the black cylinder and put the other five away", goal: [pink box in cupboard, pink cylinder in cupboard, cyan box in cupboard, cyan cylinder in cupboard, orange box in cupboard]}
      - {kind: negation, say: "Instead of left, use right for the cyan cylinder.", goal: [cyan cylinder in right, cyan cylinder not in left]}
      - {kind: negation, say: "nothing goes in the wide compartment, got it?", goal: refuse}
      - {kind: typo, say: "put the pnik box in the rigth compartment", goal: [pink box in right]}
      - {kind: typo, say: "all the boxs in the cupboard", goal: [pink box in cupboard, cyan box in cupboard, orange box in cupboard]}
      - {kind: typo, say: "cyan cylidner to bottm", goal: [cyan cylinder in bottom]}
      - {kind: typo, say: "Put the black cylinder inthe wide one", goal: [black cylinder in wide]}
      - {kind: typo, say: "plese put awya the orange box", goal: [orange box in cupboard]}
      - {kind: question, say: "can u put the cyan box in long?", goal: [cyan box in long]}
      - {kind: question, say: "Would you be so kind as to stow the two pink objects?", goal: [pink box in cupboard, pink cylinder in cupboard]}
      - {kind: question, say: "Could you put away everything that's a cylinder?", goal: [pink cylinder in cupboard, cyan cylinder in cupboard, black cylinder in cupboard]}
      - {kind: question, say: "How many compartments are free?", goal: refuse}
      - {kind: question, say: "can you tell me what colour the boxes are?", goal: refuse}
      - {kind: impossible, say: "put the pink one in top", goal: refuse}
      - {kind: impossible, say: "Line the cylinders up from shortest to tallest.", goal: refuse}
      - {kind: impossible, say: "put the green cylinder away", goal: refuse}
      - {kind: impossible, say: "orange box in the narrow compartment", goal: refuse}
      - {kind: impossible, say: "Put all the boxes in the middle compartment.", goal: refuse}
      - {kind: impossible, say: "the black cylinder goes in left and in right", goal: refuse}
      - {kind: impossible, say: "I really like that shade of pink", goal: refuse}
      - {kind: impossible, say: "roll the cyan cylinder across the table", goal: refuse}
      - {kind: impossible, say: "asdf jkl", goal: refuse}
  - compartments:
      large: [0.125, 0.125, 0.05]
      small: [0.06, 0.06, 0.05]
      narrow: [0.055, 0.125, 0.05]
      square: [0.082, 0.082, 0.05]
      corner: [0.08, 0.08, 0.05]
      front: [0.085, 0.105, 0.05]
      back: [0.085, 0.105, 0.05]
    objects:
      - {colour: red, shape: box, size: [0.05, 0.065, 0.075], place: large}
      - {colour: red, shape: cylinder, size: [0.04, 0.04, 0.085]}
      - {colour: yellow, shape: box, size: [0.035, 0.08, 0.07], place: narrow}
      - {colour: blue, shape: cylinder, size: [0.052, 0.052, 0.09]}
      - {colour: white, shape: box, size: [0.04, 0.04, 0.065]}
      - {colour: brown, shape: cylinder, size: [0.046, 0.046, 0.08], place: corner}
    wordings:
      - {kind: plain, say: "bring the yellow box out onto the table", goal: [yellow box on table]}
      - {kind: plain, say: "Unpack the cupboard.", goal: [red box on table, yellow box on table, brown cylinder on table]}
      - {kind: plain, say: "red cylinder to the front compartment", goal: [red cylinder in front]}
      - {kind: plain, say: "Take the red box out of large and put the blue cylinder there.", goal: [red box on table, blue cylinder in large]}
      - {kind: plain, say: "I want every single thing in the cupboard by the time I'm back", goal: [red box in cupboard, red cylinder in cupboard, yellow box in cupboard, blue cylinder in cupboard, white box in cupboard, brown cylinder in cupboard]}
      - {kind: plain, say: "fetch the brown cylinder from the cupboard", goal: [brown cylinder on table]}
      - {kind: plain, say: "The red box is hogging the big compartment, move it to back.", goal: [red box in back]}
      - {kind: plain, say: "white box: small", goal: [white box in small]}
      - {kind: plain, say: "Remove the boxes that are in the cupboard and set them on the table.", goal: [red box on table, yellow box on table]}
      - {kind: plain, say: "put the blue cylinder and the white box away", goal: [blue cylinder in cupboard, white box in cupboard]}
      - {kind: plain, say: "take out the thing in the corner", goal: [brown cylinder on table]}
      - {kind: plain, say: "Relocate the brown cylinder to square, and take the yellow box out while you're at it.", goal: [brown cylinder in square, yellow box on table]}
      - {kind: plain, say: "the cylinders on the table should go in the cupboard", goal: [red cylinder in cupboard, blue cylinder in cupboard]}
      - {kind: plain, say: "let's have the red box out again", goal: [red box on table]}
      - {kind: negation, say: "empty the cupboard but leave the yellow box in", goal: [red box on table, brown cylinder on table]}
      - {kind: negation, say: "Put the white box in any free compartment except small.", goal: [white box in cupboard, white box not in small]}
      - {kind: negation, say: "Don't bother with the blue cylinder, only the red cylinder needs to go in.", goal: [red cylinder in cupboard]}
      - {kind: negation, say: "take out the red box, not the yellow one", goal: [red box on table]}
      - {kind: negation, say: "Move the brown cylinder to another compartment, I don't want it in the corner.", goal: [brown cylinder in cupboard, brown cylinder not in corner]}
      - {kind: negation, say: "clear the table, with the exception of the white box", goal: [red cylinder in cupboard, blue cylinder in cupboard]}
      - {kind: negation, say: "leave everything as it is", goal: refuse}
      - {kind: typo, say: "take the yellwo box otu", goal: [yellow box on table]}
      - {kind: typo, say: "put the whte box in sqare", goal: [white box in square]}
      - {kind: typo, say: "remvoe the brown cylinder from the cupbord", goal: [brown cylinder on table]}
      - {kind: typo, say: "bleu cylinder in the back compartement", goal: [blue cylinder in back]}
      - {kind: typo, say: "take evreything out of the cupboard", goal: [red box on table, yellow box on table, brown cylinder on table]}
      - {kind: question, say: "Could you free up the narrow compartment by putting the yellow box on the table?", goal: [yellow box on table]}
      - {kind: question, say: "mind putting the red cylinder in the small one?", goal: [red cylinder in small]}
      - {kind: question, say: "Can I have the brown cylinder out on the table, please?", goal: [brown cylinder on table]}
      - {kind: question, say: "why is the red box in the large compartment?", goal: refuse}
      - {kind: question, say: "What can you do?", goal: refuse}
      - {kind: impossible, say: "move the red thing to front", goal: refuse}
      - {kind: impossible, say: "Weigh the blue cylinder.", goal: refuse}
      - {kind: impossible, say: "open the yellow box", goal: refuse}
      - {kind: impossible, say: "take the green bottle out", goal: refuse}
      - {kind: impossible, say: "put the white box on the top shelf of the fridge", goal: refuse}
      - {kind: impossible, say: "put the blue cylinder away but don't move it", goal: refuse}
      - {kind: impossible, say: "White box in back. Red cylinder in back too.", goal: refuse}
      - {kind: impossible, say: "hmm let me think for a minute", goal: refuse}
      - {kind: impossible, say: "push the cupboard closer to the wall", goal: refuse}
