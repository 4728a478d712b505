# Model-written and model-labelled wordings, for tuning.
format: 1
scenes:
  - compartments:
      wide: [0.115, 0.095, 0.05]
      small: [0.062, 0.062, 0.05]
      square: [0.084, 0.084, 0.05]
      long: [0.072, 0.145, 0.05]
      left: [0.08, 0.095, 0.05]
      middle: [0.08, 0.095, 0.05]
    objects:
      - {colour: green, shape: cylinder, size: [0.042, 0.042, 0.085]}
      - {colour: orange, shape: box, size: [0.048, 0.07, 0.07]}
      - {colour: purple, shape: box, size: [0.04, 0.04, 0.08]}
      - {colour: white, shape: cylinder, size: [0.054, 0.054, 0.075]}
      - {colour: green, shape: box, size: [0.044, 0.06, 0.065]}
    wordings:
      - {kind: plain, say: "Clear everything off the table and into the cupboard.", goal: [green cylinder in cupboard, orange box in cupboard, purple box in cupboard, white cylinder in cupboard, green box in cupboard]}
      - {kind: plain, say: "purple box, small compartment", goal: [purple box in small]}
      - {kind: plain, say: "I think the orange box would be best in the long one, so put it there", goal: [orange box in long]}
      - {kind: plain, say: "green items away please", goal: [green cylinder in cupboard, green box in cupboard]}
      - {kind: plain, say: "Set the white cylinder down in the middle compartment.", goal: [white cylinder in middle]}
      - {kind: plain, say: "The three boxes all have to go in the cupboard.", goal: [orange box in cupboard, purple box in cupboard, green box in cupboard]}
      - {kind: plain, say: "put green cylinder in left and white cylinder in square", goal: [green cylinder in left, white cylinder in square]}
      - {kind: plain, say: "right, that's me finished for today, pack it all up", goal: [green cylinder in cupboard, orange box in cupboard, purple box in cupboard, white cylinder in cupboard, green box in cupboard]}
      - {kind: plain, say: "file the purple one away somewhere", goal: [purple box in cupboard]}
      - {kind: plain, say: "In the wide compartment I want the green box.", goal: [green box in wide]}
      - {kind: plain, say: "hey robot, cylinders in the cupboard", goal: [green cylinder in cupboard, white cylinder in cupboard]}
      - {kind: plain, say: "First the orange box into wide. Then the purple box into whichever compartment you like.", goal: [orange box in wide, purple box in cupboard]}
      - {kind: plain, say: "see that white tube? it goes in the cupboard", goal: [white cylinder in cupboard]}
      - {kind: plain, say: "Make sure the orange and the purple box get stored.", goal: [orange box in cupboard, purple box in cupboard]}
      - {kind: negation, say: "All of it goes in the cupboard, bar the white cylinder.", goal: [green cylinder in cupboard, orange box in cupboard, purple box in cupboard, green box in cupboard]}
      - {kind: negation, say: "put the green box away but keep it out of the middle compartment", goal: [green box in cupboard, green box not in middle]}
      - {kind: negation, say: "Boxes only, no cylinders: put them in the cupboard.", goal: [orange box in cupboard, purple box in cupboard, green box in cupboard]}
      - {kind: negation, say: "the green ones stay on the table, stow the others", goal: [orange box in cupboard, purple box in cupboard, white cylinder in cupboard]}
      - {kind: negation, say: "Do not use wide for the orange box, put it in long.", goal: [orange box in long, orange box not in wide]}
      - {kind: negation, say: "put the boxes away, though not the purple one", goal: [orange box in cupboard, green box in cupboard]}
      - {kind: negation, say: "don't move any of the cylinders", goal: refuse}
      - {kind: typo, say: "put the purpel box in the samll one", goal: [purple box in small]}
      - {kind: typo, say: "whit cylinder in the cupboadr", goal: [white cylinder in cupboard]}
      - {kind: typo, say: "Put eveything awy", goal: [green cylinder in cupboard, orange box in cupboard, purple box in cupboard, white cylinder in cupboard, green box in cupboard]}
      - {kind: typo, say: "orange bix into long", goal: [orange box in long]}
      - {kind: typo, say: "place the green cylinder in the lefy compartment", goal: [green cylinder in left]}
      - {kind: question, say: "Would you pop the green box in the square compartment?", goal: [green box in square]}
      - {kind: question, say: "can you get both green things into the cupboard?", goal: [green cylinder in cupboard, green box in cupboard]}
      - {kind: question, say: "Is it possible for you to put the white cylinder away now, please?", goal: [white cylinder in cupboard]}
      - {kind: question, say: "How tall is the purple box?", goal: refuse}
      - {kind: question, say: "are there any cylinders left on the table?", goal: refuse}
      - {kind: impossible, say: "build a tower out of the boxes", goal: refuse}
      - {kind: impossible, say: "the green one goes in wide", goal: refuse}
      - {kind: impossible, say: "Put the yellow cylinder in the square compartment.", goal: refuse}
      - {kind: impossible, say: "put the orange box in the corner compartment", goal: refuse}
      - {kind: impossible, say: "Fit everything into the long compartment.", goal: refuse}
      - {kind: impossible, say: "how's it going, buddy", goal: refuse}
      - {kind: impossible, say: "toss me the purple box", goal: refuse}
      - {kind: impossible, say: "The white cylinder must be in middle, and it must not be in middle.", goal: refuse}
      - {kind: impossible, say: "measure the orange box for me", goal: refuse}
  - compartments:
      corner: [0.078, 0.078, 0.05]
      large: [0.13, 0.12, 0.05]
      long: [0.07, 0.14, 0.05]
      top: [0.088, 0.1, 0.05]
      bottom: [0.088, 0.1, 0.05]
      small: [0.06, 0.06, 0.05]
      square: [0.082, 0.082, 0.05]
    objects:
      - {colour: blue, shape: box, size: [0.046, 0.09, 0.07], place: long}
      - {colour: yellow, shape: cylinder, size: [0.05, 0.05, 0.085], place: top}
      - {colour: grey, shape: box, size: [0.04, 0.04, 0.075], place: small}
      - {colour: red, shape: cylinder, size: [0.042, 0.042, 0.09]}
      - {colour: pink, shape: box, size: [0.048, 0.058, 0.065]}
    wordings:
      - {kind: plain, say: "Get everything out of the cupboard.", goal: [blue box on table, yellow cylinder on table, grey box on table]}
      - {kind: plain, say: "yellow cylinder out", goal: [yellow cylinder on table]}
      - {kind: plain, say: "Lift the blue box out and leave it on the table.", goal: [blue box on table]}
      - {kind: plain, say: "the grey box should move from small to corner", goal: [grey box in corner]}
      - {kind: plain, say: "put the pink box in the bottom one", goal: [pink box in bottom]}
      - {kind: plain, say: "I need the long compartment emptied.", goal: [blue box on table]}
      - {kind: plain, say: "Put the red cylinder away and bring out the grey box.", goal: [red cylinder in cupboard, grey box on table]}
      - {kind: plain, say: "whatever is still lying on the table, put it in the cupboard", goal: [red cylinder in cupboard, pink box in cupboard]}
      - {kind: plain, say: "retrieve the blue and grey boxes", goal: [blue box on table, grey box on table]}
      - {kind: plain, say: "Sorry, changed my mind about the yellow cylinder, it should be in large.", goal: [yellow cylinder in large]}
      - {kind: plain, say: "Replace the grey box with the red cylinder; the grey box can go on the table.", goal: [grey box on table, red cylinder in small]}
      - {kind: plain, say: "take the contents of the top compartment out", goal: [yellow cylinder on table]}
      - {kind: plain, say: "pink to square, red to corner", goal: [pink box in square, red cylinder in corner]}
      - {kind: plain, say: "My daughter wants to play with the blue block, so get it out of the cupboard please.", goal: [blue box on table]}
      - {kind: negation, say: "Unload all but the grey box.", goal: [blue box on table, yellow cylinder on table]}
      - {kind: negation, say: "find the pink box a compartment, as long as it's not large", goal: [pink box in cupboard, pink box not in large]}
      - {kind: negation, say: "The blue box stays put. Take out the yellow cylinder.", goal: [yellow cylinder on table]}
      - {kind: negation, say: "put the red cylinder in square without disturbing the others", goal: [red cylinder in square]}
      - {kind: negation, say: "I don't want the grey box in the cupboard any more, take it out", goal: [grey box on table]}
      - {kind: negation, say: "red cylinder goes in, but not in bottom or corner", goal: [red cylinder in cupboard, red cylinder not in bottom, red cylinder not in corner]}
      - {kind: negation, say: "Do not empty the cupboard.", goal: refuse}
      - {kind: typo, say: "take the bule box out of the cupboard", goal: [blue box on table]}
      - {kind: typo, say: "put the pink box in the conrer", goal: [pink box in corner]}
      - {kind: typo, say: "yellow cylindr onto the tabel", goal: [yellow cylinder on table]}
      - {kind: typo, say: "mvoe the grey box to botom", goal: [grey box in bottom]}
      - {kind: typo, say: "empty the cupbaord plz", goal: [blue box on table, yellow cylinder on table, grey box on table]}
      - {kind: question, say: "Could I get you to take the grey box out?", goal: [grey box on table]}
      - {kind: question, say: "can you move the blue box across to the large compartment?", goal: [blue box in large]}
      - {kind: question, say: "Would you put the pink box in the cupboard and the yellow cylinder on the table?", goal: [pink box in cupboard, yellow cylinder on table]}
      - {kind: question, say: "Which compartment is the yellow cylinder in?", goal: refuse}
      - {kind: question, say: "is there room for the pink box anywhere?", goal: refuse}
      - {kind: impossible, say: "take that one out", goal: refuse}
      - {kind: impossible, say: "Lock the cupboard.", goal: refuse}
      - {kind: impossible, say: "bring out the black cylinder", goal: refuse}
      - {kind: impossible, say: "put the red cylinder in with the yellow one so they share the top compartment", goal: refuse}
      - {kind: impossible, say: "Shake the blue box and see if it rattles.", goal: refuse}
      - {kind: impossible, say: "nice work on that last one", goal: refuse}
      - {kind: impossible, say: "move the box to square", goal: refuse}
      - {kind: impossible, say: "drop the pink box on the floor", goal: refuse}
      - {kind: impossible, say: "list what's in each compartment", goal: refuse}
  - compartments:
      left: [0.085, 0.09, 0.05]
      right: [0.085, 0.09, 0.05]
      narrow: [0.056, 0.13, 0.05]
      large: [0.125, 0.125, 0.05]
      small: [0.062, 0.062, 0.05]
      middle: [0.09, 0.09, 0.05]
      wide: [0.12, 0.09, 0.05]
    objects:
      - {name: jar, colour: brown, shape: cylinder, size: [0.054, 0.054, 0.08]}
      - {name: candle, colour: white, shape: cylinder, size: [0.04, 0.04, 0.095]}
      - {colour: blue, shape: box, size: [0.036, 0.09, 0.07]}
      - {colour: yellow, shape: box, size: [0.042, 0.042, 0.07]}
      - {colour: black, shape: box, size: [0.05, 0.064, 0.08]}
    wordings:
      - {kind: plain, say: "The jar goes in the left compartment.", goal: [jar in left]}
      - {kind: plain, say: "candle away", goal: [candle in cupboard]}
      - {kind: plain, say: "Put the candle in small, the jar in middle and the blue box in narrow.", goal: [candle in small, jar in middle, blue box in narrow]}
      - {kind: plain, say: "we're about to eat, so get all this stuff into the cupboard", goal: [jar in cupboard, candle in cupboard, blue box in cupboard, yellow box in cupboard, black box in cupboard]}
      - {kind: plain, say: "Store the jar and the candle.", goal: [jar in cupboard, candle in cupboard]}
      - {kind: plain, say: "black box into the large cubby", goal: [black box in large]}
      - {kind: plain, say: "Take the yellow box from the table and put it in the right-hand compartment.", goal: [yellow box in right]}
      - {kind: plain, say: "each of the boxes needs to go in the cupboard", goal: [blue box in cupboard, yellow box in cupboard, black box in cupboard]}
      - {kind: plain, say: "it'd be great if the brown jar ended up in wide", goal: [jar in wide]}
      - {kind: plain, say: "shove the blue one in the cupboard somewhere", goal: [blue box in cupboard]}
      - {kind: plain, say: "Middle compartment gets the candle.", goal: [candle in middle]}
      - {kind: plain, say: "Yellow box in small. Everything else can go in any compartment.", goal: [yellow box in small, jar in cupboard, candle in cupboard, blue box in cupboard, black box in cupboard]}
      - {kind: plain, say: "put the white object away, then the black one", goal: [candle in cupboard, black box in cupboard]}
      - {kind: plain, say: "uh yeah the jar, into the cupboard with it", goal: [jar in cupboard]}
      - {kind: negation, say: "Leave the candle out and put everything else away.", goal: [jar in cupboard, blue box in cupboard, yellow box in cupboard, black box in cupboard]}
      - {kind: negation, say: "jar in the cupboard, any compartment other than left", goal: [jar in cupboard, jar not in left]}
      - {kind: negation, say: "put away whatever isn't a box", goal: [jar in cupboard, candle in cupboard]}
      - {kind: negation, say: "Tidy it all away, minus the jar and the black box.", goal: [candle in cupboard, blue box in cupboard, yellow box in cupboard]}
      - {kind: negation, say: "I didn't mean the jar. Put the candle in right.", goal: [candle in right]}
      - {kind: negation, say: "The blue box needs to go in the cupboard, but narrow is off limits.", goal: [blue box in cupboard, blue box not in narrow]}
      - {kind: negation, say: "keep your hands off the candle", goal: refuse}
      - {kind: typo, say: "put the candel in the middle", goal: [candle in middle]}
      - {kind: typo, say: "jar in the lrage compartment", goal: [jar in large]}
      - {kind: typo, say: "stow the yellow boz", goal: [yellow box in cupboard]}
      - {kind: typo, say: "put all teh boxes in the cubboard", goal: [blue box in cupboard, yellow box in cupboard, black box in cupboard]}
      - {kind: typo, say: "blue box in narow and blakc box in wide", goal: [blue box in narrow, black box in wide]}
      - {kind: question, say: "Can you find a place in the cupboard for the jar?", goal: [jar in cupboard]}
      - {kind: question, say: "could you do me a favour and put the candle in the small slot?", goal: [candle in small]}
      - {kind: question, say: "Why don't you put the black box in the left one?", goal: [black box in left]}
      - {kind: question, say: "What's inside the jar?", goal: refuse}
      - {kind: question, say: "do you know which box is heaviest?", goal: refuse}
      - {kind: impossible, say: "light the candle", goal: refuse}
      - {kind: impossible, say: "Unscrew the lid of the jar.", goal: refuse}
      - {kind: impossible, say: "put my keys in the small compartment", goal: refuse}
      - {kind: impossible, say: "balance the candle on top of the black box", goal: refuse}
      - {kind: impossible, say: "put the jar in the top compartment", goal: refuse}
      - {kind: impossible, say: "Jar and candle both in wide, please.", goal: refuse}
      - {kind: impossible, say: "put the other one away too", goal: refuse}
      - {kind: impossible, say: "It's freezing in here today.", goal: refuse}
      - {kind: impossible, say: "store the yellow box in the cupboard, but it has to stay on the table", goal: refuse}
  - compartments:
      square: [0.084, 0.084, 0.05]
      corner: [0.078, 0.078, 0.05]
      top: [0.085, 0.11, 0.05]
      middle: [0.09, 0.09, 0.05]
      bottom: [0.085, 0.11, 0.05]
      long: [0.07, 0.15, 0.05]
      narrow: [0.056, 0.115, 0.05]
      large: [0.125, 0.125, 0.05]
    objects:
      - {colour: red, shape: box, size: [0.036, 0.08, 0.07]}
      - {colour: red, shape: cylinder, size: [0.05, 0.05, 0.085]}
      - {colour: grey, shape: cylinder, size: [0.038, 0.038, 0.09]}
      - {colour: cyan, shape: box, size: [0.048, 0.048, 0.075]}
      - {colour: yellow, shape: box, size: [0.046, 0.066, 0.065]}
      - {colour: yellow, shape: cylinder, size: [0.044, 0.044, 0.08]}
    wordings:
      - {kind: plain, say: "Put away anything red.", goal: [red box in cupboard, red cylinder in cupboard]}
      - {kind: plain, say: "grey cylinder in corner", goal: [grey cylinder in corner]}
      - {kind: plain, say: "All six go in the cupboard.", goal: [red box in cupboard, red cylinder in cupboard, grey cylinder in cupboard, cyan box in cupboard, yellow box in cupboard, yellow cylinder in cupboard]}
      - {kind: plain, say: "I'd like you to move the cyan box to the square compartment", goal: [cyan box in square]}
      - {kind: plain, say: "the yellow box in top and the yellow cylinder in bottom", goal: [yellow box in top, yellow cylinder in bottom]}
      - {kind: plain, say: "Collect the cylinders and put them in the cupboard.", goal: [red cylinder in cupboard, grey cylinder in cupboard, yellow cylinder in cupboard]}
      - {kind: plain, say: "slot the red box into the narrow space", goal: [red box in narrow]}
      - {kind: plain, say: "those two yellow ones are in my way, stow them", goal: [yellow box in cupboard, yellow cylinder in cupboard]}
      - {kind: plain, say: "Red cylinder goes to middle. No wait, large.", goal: [red cylinder in large]}
      - {kind: plain, say: "put the cyan cube away", goal: [cyan box in cupboard]}
      - {kind: plain, say: "For the next test we need the red box in long, the cyan box in corner, and the gray cylinder in middle.", goal: [red box in long, cyan box in corner, grey cylinder in middle]}
      - {kind: plain, say: "deal with the boxes, they go in the cupboard", goal: [red box in cupboard, cyan box in cupboard, yellow box in cupboard]}
      - {kind: plain, say: "Put the red things away along with the grey cylinder.", goal: [red box in cupboard, red cylinder in cupboard, grey cylinder in cupboard]}
      - {kind: plain, say: "time to clean up the table", goal: [red box in cupboard, red cylinder in cupboard, grey cylinder in cupboard, cyan box in cupboard, yellow box in cupboard, yellow cylinder in cupboard]}
      - {kind: negation, say: "Stow everything that's not yellow.", goal: [red box in cupboard, red cylinder in cupboard, grey cylinder in cupboard, cyan box in cupboard]}
      - {kind: negation, say: "all cylinders in the cupboard, excluding the grey one", goal: [red cylinder in cupboard, yellow cylinder in cupboard]}
      - {kind: negation, say: "put the cyan box in the cupboard - not square though", goal: [cyan box in cupboard, cyan box not in square]}
      - {kind: negation, say: "Ignore the red cylinder. It's the red box I want in top.", goal: [red box in top]}
      - {kind: negation, say: "Put both yellow things away, and don't use the large compartment for either.", goal: [yellow box in cupboard, yellow cylinder in cupboard, yellow box not in large, yellow cylinder not in large]}
      - {kind: negation, say: "except for the boxes, put it all away", goal: [red cylinder in cupboard, grey cylinder in cupboard, yellow cylinder in cupboard]}
      - {kind: negation, say: "the grey cylinder must not be moved", goal: refuse}
      - {kind: typo, say: "put the cyna box in the middle compartmet", goal: [cyan box in middle]}
      - {kind: typo, say: "red cylinder in th ecorner", goal: [red cylinder in corner]}
      - {kind: typo, say: "put the cylindres away", goal: [red cylinder in cupboard, grey cylinder in cupboard, yellow cylinder in cupboard]}
      - {kind: typo, say: "yellow box to the bottom compartment pleaes", goal: [yellow box in bottom]}
      - {kind: typo, say: "sotre the grey cylinder in narrow", goal: [grey cylinder in narrow]}
      - {kind: question, say: "Can you put all the red stuff in the cupboard?", goal: [red box in cupboard, red cylinder in cupboard]}
      - {kind: question, say: "would it be too much trouble to move the yellow cylinder into square?", goal: [yellow cylinder in square]}
      - {kind: question, say: "Could you clear the table for me?", goal: [red box in cupboard, red cylinder in cupboard, grey cylinder in cupboard, cyan box in cupboard, yellow box in cupboard, yellow cylinder in cupboard]}
      - {kind: question, say: "Is the narrow compartment wide enough for the red box?", goal: refuse}
      - {kind: question, say: "what happens if I ask you to put everything away?", goal: refuse}
      - {kind: impossible, say: "yellow one in the top compartment", goal: refuse}
      - {kind: impossible, say: "Count the red objects.", goal: refuse}
      - {kind: impossible, say: "put the blue box in long", goal: refuse}
      - {kind: impossible, say: "put the grey cylinder in the left compartment", goal: refuse}
      - {kind: impossible, say: "the two red objects go in corner", goal: refuse}
      - {kind: impossible, say: "Spin the cyan box around.", goal: refuse}
      - {kind: impossible, say: "make me a coffee", goal: refuse}
      - {kind: impossible, say: "Put all the cylinders away and leave all the cylinders on the table.", goal: refuse}
      - {kind: impossible, say: "see you tomorrow!", goal: refuse}
  - compartments:
      small: [0.062, 0.062, 0.05]
      wide: [0.12, 0.095, 0.05]
      left: [0.082, 0.09, 0.05]
      right: [0.082, 0.09, 0.05]
      corner: [0.08, 0.08, 0.05]
      long: [0.072, 0.14, 0.05]
    objects:
      - {colour: black, shape: cylinder, size: [0.05, 0.05, 0.09], place: left}
      - {colour: green, shape: box, size: [0.048, 0.07, 0.07], place: wide}
      - {colour: orange, shape: cylinder, size: [0.042, 0.042, 0.08]}
      - {colour: white, shape: box, size: [0.042, 0.042, 0.075], place: corner}
      - {colour: purple, shape: cylinder, size: [0.046, 0.046, 0.085]}
    wordings:
      - {kind: plain, say: "Put the green box back on the table.", goal: [green box on table]}
      - {kind: plain, say: "take it all out", goal: [black cylinder on table, green box on table, white box on table]}
      - {kind: plain, say: "shift the black cylinder from the left compartment to the right one", goal: [black cylinder in right]}
      - {kind: plain, say: "The orange cylinder is for the small compartment, put it in.", goal: [orange cylinder in small]}
      - {kind: plain, say: "both boxes out of the cupboard", goal: [green box on table, white box on table]}
      - {kind: plain, say: "Have the black cylinder and the white box trade places.", goal: [black cylinder in corner, white box in left]}
      - {kind: plain, say: "pull out whatever you put in wide", goal: [green box on table]}
      - {kind: plain, say: "Add the purple cylinder to the cupboard.", goal: [purple cylinder in cupboard]}
      - {kind: plain, say: "white box out, purple cylinder into the corner", goal: [white box on table, purple cylinder in corner]}
      - {kind: plain, say: "I'm going to need the black cylinder in a minute so go ahead and get it out", goal: [black cylinder on table]}
      - {kind: plain, say: "Stow the remaining two cylinders.", goal: [orange cylinder in cupboard, purple cylinder in cupboard]}
      - {kind: plain, say: "green box over to long", goal: [green box in long]}
      - {kind: plain, say: "Cylinders in the cupboard, boxes on the table.", goal: [black cylinder in cupboard, orange cylinder in cupboard, purple cylinder in cupboard, green box on table, white box on table]}
      - {kind: plain, say: "please unload the corner compartment", goal: [white box on table]}
      - {kind: negation, say: "Everything comes out of the cupboard except for the black cylinder.", goal: [green box on table, white box on table]}
      - {kind: negation, say: "put the orange cylinder away, just not in the right compartment", goal: [orange cylinder in cupboard, orange cylinder not in right]}
      - {kind: negation, say: "Don't take the green box out, move it to right.", goal: [green box in right]}
      - {kind: negation, say: "no need to stow the orange one, only put the purple one in long", goal: [purple cylinder in long]}
      - {kind: negation, say: "Keep the white box in the cupboard but get it out of the corner compartment.", goal: [white box in cupboard, white box not in corner]}
      - {kind: negation, say: "take the boxes out and leave the cylinders alone", goal: [green box on table, white box on table]}
      - {kind: negation, say: "whatever you do, don't put anything in small", goal: refuse}
      - {kind: typo, say: "get the blck cylinder out", goal: [black cylinder on table]}
      - {kind: typo, say: "put the orang cylinder in rihgt", goal: [orange cylinder in right]}
      - {kind: typo, say: "take the white box out of the cupboars", goal: [white box on table]}
      - {kind: typo, say: "purple cyclinder in the long one", goal: [purple cylinder in long]}
      - {kind: typo, say: "put the geren box on the talbe", goal: [green box on table]}
      - {kind: question, say: "Would you mind emptying the left compartment?", goal: [black cylinder on table]}
      - {kind: question, say: "could you put the orange and purple cylinders away?", goal: [orange cylinder in cupboard, purple cylinder in cupboard]}
      - {kind: question, say: "Can you take everything out for me, please?", goal: [black cylinder on table, green box on table, white box on table]}
      - {kind: question, say: "How many things are in the cupboard right now?", goal: refuse}
      - {kind: question, say: "who put the white box in the corner?", goal: refuse}
      - {kind: impossible, say: "put the cylinder in long", goal: refuse}
      - {kind: impossible, say: "Dust the inside of the cupboard.", goal: refuse}
      - {kind: impossible, say: "take the pink box out and put it on the table", goal: refuse}
      - {kind: impossible, say: "carry the green box to the kitchen", goal: refuse}
      - {kind: impossible, say: "move the black cylinder into the middle compartment", goal: refuse}
      - {kind: impossible, say: "I want the orange cylinder in right, and the purple cylinder in right as well.", goal: refuse}
      - {kind: impossible, say: "cut the white box in half", goal: refuse}
      - {kind: impossible, say: "you're a pretty clever robot", goal: refuse}
      - {kind: impossible, say: "Take a photo of the table.", goal: refuse}
